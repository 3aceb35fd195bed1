// Makes the npm packages: one for each binary, and `retake`, which starts the right one.
//
//   node npm/pack.mjs FOLDER BINARY...
//
// Each binary's path holds its Rust target. One that does not is taken to be for this machine.

import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const PLATFORMS = {
  'x86_64-unknown-linux-gnu': ['linux', 'x64'],
  'aarch64-unknown-linux-gnu': ['linux', 'arm64'],
  'x86_64-apple-darwin': ['darwin', 'x64'],
  'aarch64-apple-darwin': ['darwin', 'arm64'],
  'x86_64-pc-windows-msvc': ['win32', 'x64'],
};

const [folder, ...binaries] = process.argv.slice(2);
if (!binaries.length) {
  console.error('usage: node npm/pack.mjs FOLDER BINARY...');
  process.exit(2);
}

/** @param {string} file */
const inProject = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url));
/** @param {string} key */
const fromCargo = (key) => readFileSync(inProject('Cargo.toml'), 'utf8').match(`\\n${key} = "(.*)"`)?.[1];
const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository } = process.env;
const shared = {
  version: fromCargo('version'),
  description: fromCargo('description'),
  license: fromCargo('license'),
  // Trusted publishing checks it.
  repository: repository && { type: 'git', url: `git+${server}/${repository}.git` },
};

/** @type {(manifest: object, program: string, ...others: string[]) => void} */
function pack(manifest, program, ...others) {
  const draft = mkdtempSync(path.join(tmpdir(), 'retake-npm-'));
  try {
    for (const file of [program, inProject('LICENSE'), ...others]) {
      copyFileSync(file, path.join(draft, path.basename(file)));
    }
    chmodSync(path.join(draft, path.basename(program)), 0o755);
    writeFileSync(path.join(draft, 'package.json'), JSON.stringify({ ...shared, ...manifest }, null, 2));
    execFileSync('npm', ['pack', '--loglevel=warn', draft], { cwd: folder, stdio: 'inherit' });
  } finally {
    rmSync(draft, { recursive: true });
  }
}

mkdirSync(folder, { recursive: true });
const names = binaries.map((binary) => {
  const known = Object.entries(PLATFORMS).find(([target]) => binary.includes(target));
  const [os, cpu] = known?.[1] ?? [process.platform, process.arch];
  const name = `retake-${os}-${cpu}`;
  pack({ name, os: [os], cpu: [cpu], libc: os === 'linux' ? ['glibc'] : undefined, preferUnplugged: true }, binary);
  return name;
});
const optionalDependencies = Object.fromEntries(names.map((name) => [name, shared.version]));
const launcher = { name: 'retake', bin: { retake: 'retake.mjs' }, engines: { node: '>=20' }, optionalDependencies };
pack(launcher, inProject('npm/retake.mjs'), inProject('README.md'));
