// The notebook of docs/tutorial.md.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** @type {string[]} */
const notes = [];
const session = `session=${randomUUID()}`;

const signIn = `<h1>Sign in</h1>
<form method="post" action="/sign-in">
  <label>Email <input name="email"></label>
  <label>Password <input name="password" type="password"></label>
  <button>Sign in</button>
</form>`;

/** @param {string} words */
const escape = (words) => words.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

const notebook = () => `<h1>Notebook</h1>
<form method="post" action="/notes">
  <label>Note <input name="note" required></label>
  <button>Add note</button>
</form>
<p>${notes.length} ${notes.length === 1 ? 'note' : 'notes'}</p>
<ul>${notes.map((note) => `<li>${escape(note)}</li>`).join('')}</ul>`;

createServer(async (request, response) => {
  const isSignedIn = request.headers.cookie?.includes(session);
  if (request.method !== 'POST') {
    response.setHeader('Content-Type', 'text/html; charset=utf-8');
    return response.end(`<!doctype html><title>Notebook</title><main>${isSignedIn ? notebook() : signIn}</main>`);
  }
  const form = new URLSearchParams(await text(request));
  if (request.url === '/reset') {
    notes.length = 0;
    return response.end();
  }
  if (form.get('email') === 'dana@example.com' && form.get('password') === 'open-sesame') {
    response.setHeader('Set-Cookie', session);
  } else if (request.url === '/notes' && isSignedIn) {
    notes.push(form.get('note') ?? '');
  }
  return response.writeHead(303, { Location: '/' }).end();
}).listen(Number(process.env.PORT ?? 4300), '127.0.0.1');
