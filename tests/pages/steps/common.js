// Each page says what it was given in its status line.
const say = (text) => (document.querySelector('[role=status]').textContent = text);
const on = (selector, type, handle) =>
  document.querySelectorAll(selector).forEach((element) => element.addEventListener(type, handle));
Object.assign(window, { say, on });
