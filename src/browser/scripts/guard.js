// Holds back an input that would land on the wrong node, because the page changed after it was aimed.
{
  const retake = globalThis.__retake;

  /** @type {{ accepts: (event: Event) => boolean, verdict: ReturnType<Retake['verdict']> } | null} */
  let armed = null;
  /** @type {Event | null} */
  let drag = null;

  const first = ['pointerdown', 'keydown', 'beforeinput'];
  const rest = 'mousedown pointerup mouseup click auxclick dblclick contextmenu keypress keyup'.split(' ');
  for (const type of [...first, ...rest]) {
    retake.listen(type, (event) => {
      if (!event.isTrusted || retake.admits(event)) return;
      event.stopImmediatePropagation();
      event.preventDefault();
    });
  }
  retake.listen('dragstart', (event) => (drag = event));

  retake.admits = (event) => {
    if (armed?.verdict === 'unseen' && first.includes(event.type))
      armed.verdict = armed.accepts(event) ? 'landed' : 'missed';
    return armed?.verdict !== 'missed';
  };
  retake.guard = (accepts) => {
    armed = accepts && { accepts, verdict: 'unseen' };
    drag = null;
  };
  retake.shield = () => retake.guard(() => false);
  retake.verdict = () => {
    // A document that was never armed is one that the input led to.
    const verdict = armed?.verdict ?? 'landed';
    armed = null;
    return verdict;
  };
  retake.dragging = () => drag !== null && !drag.defaultPrevented;

  /** @param {Spot} spot */
  function guardSpot({ x, y, accepts }) {
    retake.guard((event) => event.type === 'pointerdown' && accepts(retake.elementAt({ x, y })));
    return { x, y };
  }
  retake.aim = async (id, purpose) => {
    const spot = await retake.reach(id, purpose);
    return purpose === 'click' ? guardSpot(spot) : { x: spot.x, y: spot.y };
  };
  retake.aimOutside = () => guardSpot(retake.outside());
}
