import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target/', '.retake/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' },
  },
  // tsc checks the names in these files, and also knows the globals that `.d.ts` files declare.
  { files: ['src/**/*.{js,mjs}', 'sites/**/*.js', 'npm/*.{js,mjs}'], rules: { 'no-undef': 'off' } },
  { files: ['{tests,examples,scripts}/**/*.{js,mjs}'], languageOptions: { globals: globals.node } },
];
