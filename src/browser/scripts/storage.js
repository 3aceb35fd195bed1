// Carries local storage from one context to another.
{
  const retake = globalThis.__retake;

  // Reading `localStorage` throws where the document has no origin.
  retake.storage = () => (/^https?:/.test(origin) ? [origin, { ...localStorage }] : null);

  retake.restore = (wanted, items) => {
    if (origin !== wanted) return;
    for (const [key, value] of Object.entries(items)) localStorage.setItem(key, value);
    retake.tell({ restored: wanted });
  };
}
