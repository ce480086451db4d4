// Records traces and creates reports with the built loopscope.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const build = process.env.BUILD_DIR ?? path.resolve("build");
const loopscope = path.join(build, "loopscope");
const sudo = (process.env.SUDO ?? "").split(" ").filter(Boolean);

let fileCount = 0;

/** The name is as long as the one in markup.c that it replaces. */
export const MARKUP = { name: "</script><img src=y>@@DATA@@", command: "<!--<script><img src=z>" };

export const temporaryDirectory = fs.mkdtempSync(path.join(os.tmpdir(), "loopscope-page-"));
process.on("exit", () => fs.rmSync(temporaryDirectory, { recursive: true, force: true }));

function getProgramPath(name) {
  return path.join(build, "tests/browser/programs", name);
}

export function record(name, ...command) {
  const trace = path.join(temporaryDirectory, `${name}.trace`);
  const [file, ...args] = [...sudo, loopscope, "record", "-o", trace, "--", ...command];
  execFileSync(file, args, { stdio: "pipe" });
  return trace;
}

export function recordScenario(name) {
  return record(name, getProgramPath("scenarios"), name);
}

export function recordExample(name) {
  return record(name, path.join(build, "examples", name));
}

/** A trace whose slow function, source file and command are named in markup. */
export function recordMarkup() {
  const renamed = path.join(temporaryDirectory, MARKUP.command);
  const binary = fs.readFileSync(getProgramPath("markup"), "latin1");
  const changed = binary.replaceAll("name_for_the_test_to_replace", MARKUP.name);
  fs.writeFileSync(renamed, changed, { encoding: "latin1", mode: 0o755 });
  return record("markup", renamed);
}

// The threshold is high, so that a busy machine adds no stalls of its own.
function runReport(trace, ...options) {
  const args = ["report", trace, "--threshold", "100ms", ...options];
  return execFileSync(loopscope, args, { stdio: "pipe", encoding: "utf8", maxBuffer: Infinity });
}

/** Writes the file that an option such as --html names, and returns its path. */
export function exportTrace(trace, option, ...options) {
  const file = `${trace}.${++fileCount}.${option.slice(2)}`;
  runReport(trace, option, file, ...options);
  return file;
}

export function createHtmlReport(trace, ...options) {
  return exportTrace(trace, "--html", ...options);
}

export function getCalls(trace) {
  return runReport(trace, "--calls")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}
