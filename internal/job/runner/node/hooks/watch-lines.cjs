// Finds the line that made a change: by its stack if it has one, and else by its name in the source.
//
// The source is read by its indentation, since it may be in any dialect of JavaScript and no parser is at hand.
'use strict';

const { knownFiles, sitesOf, sourceOf } = require('./watch-project.cjs');

/**
 * @import {Maker} from './probe.cjs'
 * @import {Site} from './watch-project.cjs'
 *
 * @typedef {object} Clues
 * @property {RegExp} writes matches a line that makes the change
 * @property {() => string[]} [writers] returns the names of functions that make it
 * @property {string[]} [names] those that the state goes by in the source
 * @property {string} [home] the file that the state belongs to, if there is one
 *
 * @typedef {{number: number, text: string}} Line
 */

const DECLARES_TESTS = /^\s*(await\s+)?(\w+\.test|[xf]?(it|test|describe)|specify|context|suite)\s*[.(`]/;
const DECLARES_SHARED_HOOK = /^\s*(test\.)?(before|after|beforeAll|afterAll|suiteSetup|suiteTeardown)\s*\(/;
const COMMENT = /^\s*(\/\/|\/?\*)/;
const ASSERTION = /^\s*(await\s+)?(expect|assert|t\.assert)\b/;
const ASSIGNMENT = String.raw`\s*(\+\+|--|([-+*/%|&^]|\*\*|\?\?|\|\||&&)?=(?![=>]))`;
const MUTATOR = String.raw`\??\.(push|pop|shift|unshift|splice|sort|reverse|fill|set|add|delete|clear|on|once)\(`;
const MEMBERS = String.raw`(\??\.[\w$#]+|\[[^\]]*\])*`;

/**
 * Returns a pattern for a name as a whole word.
 * @param {string} name
 */
const word = (name) => String.raw`(?<![\w$])${name.replace(/[^\w]/g, '\\$&')}(?![\w$])`;

/**
 * Returns a pattern for code that assigns to a name or changes its value in place. It does not match a declaration.
 * @param {string} name
 */
function mutationOf(name) {
  const target = String.raw`(?<!\b(let|var|const|static)\s+)${word(name)}(['"]\])?${MEMBERS}`;
  const prefix = String.raw`(\+\+|--|\bdelete\s+|\b(assign|defineProperty|stubGlobal|stubEnv)\([^)]*?)[\w$.]*`;
  return new RegExp(`${target}(${ASSIGNMENT}|${MUTATOR})|${prefix}${word(name)}`);
}

/**
 * Returns a pattern for code that may give a variable another value than it was declared with.
 * @param {string} name
 */
function assignmentOf(name) {
  const plain = String.raw`(?<!\b(let|var|const)\s+|\.)${word(name)}(${ASSIGNMENT}|\s+(of|in)\b)|(\+\+|--)${word(name)}`;
  const destructuring = String.raw`(^|[;(])\s*[[{][^;=]*${word(name)}[^;=]*[\]}]\s*=(?![=>])`;
  return new RegExp(`${plain}|${destructuring}`, 'm');
}

/** @param {string} file */
const linesOf = (file) => sourceOf(file).split('\n').map((text, i) => ({ number: i + 1, text }));

/** @param {Line} line */
const indentOf = ({ text }) => text.search(/\S/);

/**
 * Returns the lines of the statement that starts at one.
 * @param {Line[]} lines
 * @param {Line} first
 */
function blockAt(lines, first) {
  /** @param {Line} line */
  const belongs = (line) => {
    const closes = indentOf(line) === indentOf(first) && /^\s*[)\]}`]/.test(line.text);
    return indentOf(line) < 0 || indentOf(line) > indentOf(first) || closes;
  };
  let end = first.number;
  while (end < lines.length && belongs(lines[end])) end++;
  return lines.slice(first.number - 1, end);
}

/**
 * Returns the lines of a test. If its runner gives no line, its title must lead to one.
 * @param {Line[]} lines
 * @param {Maker} test
 */
function bodyOf(lines, { line, path = [], ordinal = 0 }) {
  const title = path.at(-1);
  if (title === undefined) return [];
  if (line && line <= lines.length) return blockAt(lines, lines[line - 1]);

  const titled = lines.filter(({ text }) => DECLARES_TESTS.test(text) && [...'\'"`'].some((q) => text.includes(q + title + q)));
  const groups = path.slice(0, -1).join(' ');
  const inGroup = titled.filter((candidate) => groupTitlesAround(lines, candidate).every((each) => groups.includes(each)));
  const first = titled.length === 1 ? titled[0] : inGroup[ordinal];
  return first ? blockAt(lines, first) : [];
}

/**
 * @param {Line[]} lines
 * @param {Line} inner
 */
function groupTitlesAround(lines, inner) {
  const earlier = lines.slice(0, inner.number - 1).filter(({ text }) => DECLARES_TESTS.test(text));
  const around = earlier.filter((first) => blockAt(lines, first).includes(inner));
  return around.flatMap(({ text }) => /(['"])(.*?)\1/.exec(text)?.[2] ?? []);
}

/**
 * Returns the lines that may run for a test without being its own, nearest first: those of its hooks and helpers.
 * @param {Line[]} lines
 * @param {Line[]} body
 */
function surroundingsOf(lines, body) {
  const others = lines.filter(({ text }) => DECLARES_TESTS.test(text)).map((first) => blockAt(lines, first));
  const excluded = new Set([...body, ...others.filter((block) => !block.includes(body[0])).flat()]);
  const distanceOf = (/** @type {Line} */ { number }) => Math.abs(number - (body[0]?.number ?? 0));
  return lines.filter((line) => !excluded.has(line)).sort((a, b) => distanceOf(a) - distanceOf(b));
}

/**
 * @param {Line[]} lines
 * @param {RegExp | undefined} pattern
 */
const matching = (lines, pattern) => lines.filter(({ text }) => pattern?.test(text) && !COMMENT.test(text));

/**
 * @param {string[]} names
 * @param {string} [after] a pattern for what must follow the name
 */
const anyOf = (names, after = '') => (names.length > 0 ? new RegExp(`(${names.map(word).join('|')})${after}`) : undefined);

/**
 * Returns the likeliest line of a test's own file.
 * @param {Clues} clues
 * @param {Maker} maker
 * @param {boolean} byHooks whether the change was made by the hooks of the test's group
 */
function searchTestFile({ writes, writers, names = [] }, maker, byHooks) {
  const lines = linesOf(maker.scope);
  const body = bodyOf(lines, maker);
  const surroundings = surroundingsOf(lines, body);
  const inSharedHooks = new Set(matching(lines, DECLARES_SHARED_HOOK).flatMap((first) => blockAt(lines, first)));
  const own = byHooks ? surroundings.filter((line) => inSharedHooks.has(line)) : body;
  const others = surroundings.filter((line) => !inSharedHooks.has(line));
  const callsWriter = anyOf(writers?.() ?? [], String.raw`\(`);
  const isCall = (/** @type {Line} */ { text }) => !/\bfunction\s+[\w$]+\s*\(/.test(text);

  const [likeliest] = [
    ...matching(own, writes),
    ...matching(own, callsWriter),
    ...matching(own, anyOf(names, String.raw`\s*[.(,)]`)).filter(({ text }) => !ASSERTION.test(text)),
    ...matching(others, writes),
    ...matching(others, callsWriter).filter(isCall),
  ];
  return likeliest && { file: maker.scope, line: likeliest.number };
}

/**
 * Returns the line of the project's other code that makes a change, if only one can.
 * @param {Clues} clues
 * @param {Maker} maker
 */
function searchModules({ writes, home }, maker) {
  const files = home ? [home] : [...knownFiles()];
  const modules = files.filter((file) => file !== maker.scope && writes.test(sourceOf(file)));
  const sites = modules.flatMap((file) => {
    const outsideTests = surroundingsOf(linesOf(file), []);
    return matching(outsideTests, writes).map(({ number }) => ({ file, line: number }));
  });
  return sites.length === 1 ? sites[0] : undefined;
}

/**
 * Returns where a change was made, if that can be found. A line in the test's own file is the one to act on, so it comes first.
 * @param {import('./watch.cjs').Change} change
 * @param {Maker} maker
 * @param {boolean} byHooks
 * @returns {Site | undefined}
 */
function findSite({ trace, clues }, maker, byHooks) {
  if (trace) {
    const sites = sitesOf(trace);
    return sites.find(({ file }) => file === maker.scope) ?? sites[0];
  }
  return clues && (searchTestFile(clues, maker, byHooks) ?? searchModules(clues, maker));
}

module.exports = { findSite, assignmentOf, mutationOf, word };
