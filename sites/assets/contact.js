// The bug of the `truncated-message` edition: the field keeps its text, but only the start is sent.
import { element, valueOf } from './page.js';

element('contact').addEventListener('formdata', ({ formData }) => {
  formData.set('message', valueOf('message').slice(0, 20));
});
