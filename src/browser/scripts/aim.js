// Finds where a person would point to use a node, or says why they could not.
{
  const retake = globalThis.__retake;
  const { closest, holds, controls } = retake;
  const now = performance.now.bind(performance);

  /** @type {ScrollLogicalPosition[]} Each gets a node out from under a different sticky bar. */
  const ALIGNMENTS = ['center', 'end', 'start'];
  /** Fractions of a box's width and height, best first. */
  const PLACES = [0.5, 0.25, 0.75].flatMap((y) => [0.5, 0.25, 0.75, 0.05, 0.95].map((x) => [x, y]));
  const MOVES = /transform|translate|scale|rotate|margin|padding|width|height|top|left|right|bottom|inset|flex|grid/i;

  let restyled = -Infinity;
  retake.onMutation((records) => {
    const moves = (/** @type {Node} */ node) =>
      Array.from(/** @type {HTMLElement} */ (node).style ?? []).some((name) => MOVES.test(name));
    if (records.some((record) => record.attributeName === 'style' && moves(record.target))) restyled = now();
  });
  retake.listen('scroll', () => (restyled = now()));

  /** @param {Element} element */
  function label(element) {
    const named = closest(element, (at) => Boolean(at.id || at.ariaLabel || at.textContent?.trim())) ?? element;
    const text = (named.ariaLabel ?? (named === document.body ? '' : named.textContent) ?? '').trim();
    const tag =
      element.localName + (element.id ? `#${element.id}` : element.classList[0] ? `.${element.classList[0]}` : '');
    return text && named === element ? `<${tag}> "${text.replace(/\s+/g, ' ').slice(0, 60)}"` : `<${tag}>`;
  }

  /** @param {Node} node */
  function visible(node) {
    return retake.boxesOf(node).length > 0 && getComputedStyle(retake.elementOf(node)).visibility === 'visible';
  }

  /** @param {Node} node */
  function disabled(node) {
    const control = closest(node, `${controls}, label`);
    const owner = control instanceof HTMLLabelElement ? control.control : control;
    return owner?.matches(':disabled') || closest(node, '[aria-disabled]')?.ariaDisabled === 'true';
  }

  /** Costs no frame unless something on the page is moving. @param {Node} node */
  async function keepsStill(node) {
    let stirring = now() - restyled < 50;
    const roots = new Set([document, /** @type {Document | ShadowRoot} */ (node.getRootNode())]);
    for (const { effect, playState } of [...roots].flatMap((root) => root.getAnimations())) {
      if (playState !== 'running' || !(effect instanceof KeyframeEffect) || effect.pseudoElement) continue;
      if (!effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => MOVES.test(name)))) continue;
      const carries = effect.target !== null && holds(effect.target, node);
      const endless = effect.getComputedTiming().endTime === Infinity;
      // A control that pulses for ever is as still as it will get.
      if (endless && carries) return true;
      if (carries && Number(effect.getComputedTiming().endTime) <= 1000) return false;
      stirring ||= !endless;
    }
    const place = () => JSON.stringify(retake.boxesOf(node)[0]);
    const before = place();
    for (let frames = stirring ? 2 : 0; frames > 0; frames--) {
      await retake.nextFrame();
      if (place() !== before) return false;
    }
    return true;
  }

  /** Whether `hit` is part of how a field is drawn: its placeholder, its tick or its chosen value.
   * @param {Element} field @param {Element} hit */
  function decorates(field, hit) {
    let wrapper = retake.parentOf(field);
    for (let up = 0; up < 3 && wrapper && !holds(wrapper, hit); up++) wrapper = retake.parentOf(wrapper);
    if (!wrapper || !holds(wrapper, hit) || wrapper.matches('html, body, form, main, dialog')) return false;
    const other = closest(hit, controls);
    if (other && !holds(other, field) && other.role !== 'combobox') return false;
    return wrapper.querySelectorAll('input:not([type=hidden], [aria-hidden=true]), select, textarea').length <= 1;
  }

  /** Whether a node is a label that floats over its own field, where `hit` is. @param {Node} node @param {Element} hit */
  function captions(node, hit) {
    const { id, control } = /** @type {HTMLLabelElement} */ (closest(node, 'label, [id]') ?? retake.elementOf(node));
    const field = closest(hit, controls);
    const labelledBy = field?.getAttribute('aria-labelledby')?.split(' ');
    return field !== null && (field === control || Boolean(id && labelledBy?.includes(id)));
  }

  /** @param {Element | Text} node @param {Purpose} purpose @returns {Spot['accepts']} */
  function acceptor(node, purpose) {
    const element = retake.elementOf(node);
    // Slotted text is hit as the element that it is written in.
    const parent = node === element ? null : node.parentElement;
    const labels = Array.from(/** @type {HTMLInputElement} */ (element).labels ?? []);
    const field = purpose === 'field' || element.matches('input:not([type=submit], [type=button]), textarea, select');
    const passive = !element.matches(controls) && getComputedStyle(element).pointerEvents === 'none';
    const host = /** @type {ShadowRoot} */ (element.getRootNode()).host;
    return (hit) => {
      if (!hit) return false;
      if (holds(element, hit) || hit === parent) return true;
      if (hit === host && element.querySelector('slot')) return true;
      if (labels.some((label) => holds(label, hit))) return true;
      if (passive && captions(node, hit)) return true;
      if (passive && holds(hit, element) && !hit.matches('html, body')) return true;
      return field && decorates(element, hit);
    };
  }

  /** Whether `hit` belongs to another control, such as the Delete button in a row.
   * @param {Element | Text} node @param {Element} hit */
  function strays(node, hit) {
    const inner = closest(hit, controls);
    if (!inner || holds(inner, node) || captions(node, hit)) return false;
    return !holds(node, inner) || inner.textContent?.trim() !== node.textContent?.trim();
  }

  /** The points of a node that are in the viewport, best first. @param {Node} node */
  function* pointsOf(node) {
    for (const box of retake.boxesOf(node).slice(0, 5)) {
      const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
      const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
      if (width <= 0 || height <= 0) continue;
      for (const [x, y] of PLACES) yield { x: left + width * x, y: top + height * y };
    }
  }

  /** @param {Element | Text} node @param {Element | Text} face What is drawn for it. @param {Purpose} purpose
   * @returns {Spot | string} */
  function spotOn(node, face, purpose) {
    const accepts = acceptor(node, purpose);
    let reason = '';
    let fallback;
    for (const point of pointsOf(face)) {
      const hit = retake.elementAt(point);
      if (!hit) continue;
      if (!accepts(hit)) reason ||= `is covered by ${label(hit)}`;
      else if (purpose !== 'click' || !strays(face, hit)) return { ...point, accepts };
      else if (face instanceof Element && face.matches(controls) && hit.matches('input')) fallback ??= point;
      else reason ||= `is covered by ${label(hit)}`;
    }
    return fallback ? { ...fallback, accepts } : reason || 'cannot be scrolled into view';
  }

  /** @param {Node} node @param {ScrollLogicalPosition} block */
  function scrollTo(node, block) {
    const boxed = closest(node, (at) => getComputedStyle(at).display !== 'contents');
    boxed?.scrollIntoView({ block, inline: block === 'center' ? 'center' : 'nearest', behavior: 'instant' });
    const [box] = retake.boxesOf(node);
    // Text can lie anywhere in a parent that is taller than the screen.
    if (box && (box.bottom < 0 || box.top > innerHeight)) {
      scrollBy({ top: box.top - innerHeight / 2, behavior: 'instant' });
    }
  }

  /** @param {Element | Text} node @param {Element | Text} face @param {Purpose} purpose */
  async function approach(node, face, purpose) {
    if (!visible(face)) return 'is not visible';
    if ((purpose === 'click' || purpose === 'hover') && !(await keepsStill(face))) return 'is moving';
    let spot = spotOn(node, face, purpose);
    for (const block of ALIGNMENTS) {
      if (typeof spot !== 'string') break;
      const before = JSON.stringify(retake.boxesOf(face)[0]);
      scrollTo(face, block);
      // The page hears of a scroll at the next frame, and may then move things or close a menu.
      if (JSON.stringify(retake.boxesOf(face)[0]) !== before) await retake.nextFrame();
      const next = spotOn(node, face, purpose);
      // The first thing in the way is the one to name, and not a bar that scrolling put it under.
      if (typeof next !== 'string' || !spot.startsWith('is covered')) spot = next;
    }
    if (typeof spot !== 'string' || purpose !== 'place') return spot;
    scrollTo(face, 'center');
    const [point] = pointsOf(face);
    return point ? { ...point, accepts: () => true } : spot;
  }

  retake.reach = async (id, purpose) => {
    const node = retake.need(id);
    let spot = await approach(node, node, purpose);
    if (node instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(node.type)) {
      const hit = typeof spot === 'string' ? null : retake.elementAt(spot);
      // A label is sure to work the control, which a decoration is not.
      for (const label of hit === node || hit?.closest('label') ? [] : (node.labels ?? [])) {
        const other = await approach(node, label, purpose);
        if (typeof other !== 'string' || spot === 'is not visible') spot = other;
        if (typeof other !== 'string') break;
      }
    }
    retake.need(id);
    if ((purpose === 'click' || purpose === 'field') && disabled(node)) throw 'is disabled';
    if (typeof spot === 'string') throw spot;
    return spot;
  };

  retake.through = async (id, point, strict) => {
    const frame = /** @type {HTMLIFrameElement} */ (retake.need(id));
    // The browser sends the pointer to a frame by where that was last drawn.
    if (!frame.contentDocument) await retake.frames(2);
    if (strict && !(await keepsStill(frame))) throw 'is moving';
    const locate = () => {
      const box = frame.getBoundingClientRect();
      const { paddingLeft, paddingTop } = getComputedStyle(frame);
      return {
        x: box.x + ((frame.clientLeft + parseFloat(paddingLeft) + point.x) * box.width) / frame.offsetWidth,
        y: box.y + ((frame.clientTop + parseFloat(paddingTop) + point.y) * box.height) / frame.offsetHeight,
      };
    };
    if (retake.elementAt(locate()) !== frame) {
      frame.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
      scrollBy({ top: locate().y - innerHeight / 2, behavior: 'instant' });
      await retake.frames(2);
    }
    const hit = retake.elementAt(locate());
    if (strict && hit !== frame) throw hit ? `is covered by ${label(hit)}` : 'cannot be scrolled into view';
    return locate();
  };

  /** @param {Element | null} hit */
  function blank(hit) {
    if (!hit || closest(hit, `${controls}, label, iframe, [contenteditable], [role=menu], [role=listbox]`))
      return false;
    if (getComputedStyle(hit).cursor === 'pointer') return false;
    const small = (/** @type {Element} */ at) =>
      at.clientWidth < innerWidth * 0.9 || at.clientHeight < innerHeight * 0.9;
    const floats = (/** @type {Element} */ at) => /^(absolute|fixed)$/.test(getComputedStyle(at).position);
    return hit.matches('dialog:modal') || !closest(hit, (at) => floats(at) && small(at));
  }

  retake.outside = () => {
    const { clientWidth } = document.documentElement;
    const fractions = [0.99, 0.01, 0.5, 0.75, 0.25];
    for (const point of fractions.flatMap((y) => fractions.map((x) => ({ x: clientWidth * x, y: innerHeight * y })))) {
      if (blank(retake.elementAt(point))) return { ...point, accepts: blank };
    }
    throw 'has no empty spot to click';
  };
}
