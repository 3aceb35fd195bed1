#!/usr/bin/env node
// Starts the binary that npm installed for this platform.

import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { constants } from 'node:os';

const name = `retake-${process.platform}-${process.arch}`;

/** @type {(why: string) => never} */
function giveUp(why) {
  console.error(`error: ${why}`);
  process.exit(2);
}

function binary() {
  try {
    return createRequire(import.meta.url).resolve(`${name}/${process.platform === 'win32' ? 'retake.exe' : 'retake'}`);
  } catch {
    giveUp(`the package ${name} is missing. Install without --omit=optional; on another platform, build with cargo.`);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: 'inherit' });
// Ctrl-C reaches the binary by itself, and a second signal would keep it from finishing its reports.
process.on('SIGINT', () => {});
process.on('SIGTERM', () => child.kill('SIGTERM'));
child.on('error', (error) => giveUp(`could not start ${name}: ${error.message}`));
child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : (code ?? 2)));
