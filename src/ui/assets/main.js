// The dashboard: each part draws itself from the store.

import { drawReview } from './review.js';
import { drawScenario, runSelected } from './scenario.js';
import { drawStage } from './stage.js';
import { $, connect, isBusy, local } from './store.js';
import { drawSuite } from './suite.js';
import { drawToolbar } from './toolbar.js';

connect(() => {
  for (const part of [drawToolbar, drawSuite, drawScenario, drawReview, drawStage]) part();
});

document.addEventListener('keydown', (event) => {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  if (isBusy()) return;
  if (event.shiftKey || local.tab === 'proposals') $('replay-all').click();
  else runSelected();
});
