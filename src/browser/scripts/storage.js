// Carries local storage from one context to another, and clears what belongs to the tab.
{
  const retake = globalThis.__retake;

  // Reading `localStorage` throws where the document has no origin.
  retake.storage = () => (/^https?:/.test(origin) ? [origin, { ...localStorage }] : null);

  retake.leave = () => {
    sessionStorage.clear();
    window.name = '';
    return location.origin;
  };

  retake.restore = (wanted, items) => {
    if (origin !== wanted) return;
    for (const [key, value] of Object.entries(items)) localStorage.setItem(key, value);
    retake.tell({ restored: wanted });
  };
}
