// The dashboard: each part draws itself from the store.

import { drawGoal } from './goal.js';
import { drawInvestigation } from './investigation.js';
import { drawReview } from './review.js';
import { drawScenario, runSelected } from './scenario.js';
import { drawStage } from './stage.js';
import { $, connect, local } from './store.js';
import { drawSuite } from './suite.js';
import { drawToolbar } from './toolbar.js';

connect(() => {
  for (const part of [drawToolbar, drawSuite, drawScenario, drawReview, drawGoal, drawInvestigation, drawStage]) part();
});

document.addEventListener('keydown', (event) => {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  const form = $(local.tab).querySelector('form');
  if (event.shiftKey) $('replay-all').click();
  else if (form) form.requestSubmit();
  else if (local.tab === 'scenarios') runSelected();
});

// The second half of a double click lands on whatever has taken the button's place.
document.addEventListener(
  'click',
  (event) => {
    if (event.detail > 1 && event.target instanceof Element && event.target.closest('button')) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  true,
);
