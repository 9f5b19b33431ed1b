// Reads the source of a call that skipped a test, to see whether it plainly cannot depend on another test.
//
// It knows a few shapes, such as test.skip(browserName === 'webkit'), and doubts all others. The parser is the
// runner's own, so a tree is either Babel's or a standard ESTree.
'use strict';

const fs = require('node:fs');

/**
 * @typedef {{type: string, start: number, end: number, [field: string]: any}} Node
 * @typedef {Node[]} Trail the nodes that enclose some code, outermost first
 * @typedef {{file: string, line: number, column: number}} Location
 * @typedef {(source: string, file: string) => unknown} Parse
 */

/** Playwright's fixtures that come from the config. */
const OPTIONS = new Set([
  'browserName', 'defaultBrowserType', 'channel', 'headless', 'isMobile', 'hasTouch', 'viewport', 'deviceScaleFactor',
  'locale', 'timezoneId', 'colorScheme', 'javaScriptEnabled', 'userAgent', 'baseURL',
]);

/** Facts of the machine and the project. Variables other than CI are not among them, since a test may set one for the next. */
const FACT =
  /^(process\.(platform|arch|version|versions\.\w+|env\.CI)|os\.(platform|arch|type)\(\)|test\.info\(\)\.project\.name)$/;

/** Methods and functions whose result depends only on their operands. */
const PURE = new Set(['includes', 'startsWith', 'endsWith', 'match', 'test', 'toLowerCase', 'Boolean', 'Number', 'parseInt']);

/** The calls whose function the runner calls whatever other tests did. */
const DECLARATION = /^((it|test|\w+Test)(\.(only|concurrent|sequential|beforeEach|beforeAll))*|beforeEach|\w+\.extend)$/;

/** @param {Node} node */
const isFunction = (node) => /Function|Method/.test(node.type);

/**
 * @param {Node} node
 * @returns {Node[]}
 */
const childrenOf = (node) => Object.values(node).flat().filter((child) => typeof child?.type === 'string' && 'start' in child);

/**
 * Returns a chain of names and calls as it is written, such as "test.info().project", or '' for other code.
 * @param {Node} node
 * @returns {string}
 */
function chainOf(node) {
  if (node.type === 'Identifier') return node.name;
  if (node.type.endsWith('MemberExpression') && !node.computed) return `${chainOf(node.object)}.${node.property.name}`;
  if (node.type === 'CallExpression' && node.arguments.length === 0) return `${chainOf(node.callee)}()`;
  return '';
}

/**
 * Reports whether a pattern may declare a name.
 * @param {Node} pattern
 * @param {string} name
 * @returns {boolean}
 */
function mentions(pattern, name) {
  return pattern.type === 'Identifier' ? pattern.name === name : childrenOf(pattern).some((child) => mentions(child, name));
}

/**
 * Says what a name stands for: an option of the config, a test's info, a constant with a plain value, or something unknown.
 * @param {string} name
 * @param {Trail} trail
 * @returns {'option' | 'info' | 'constant' | 'unknown'}
 */
function meaningOf(name, trail) {
  for (let depth = trail.length - 1; depth >= 0; depth--) {
    const node = trail[depth];
    const outer = trail.slice(0, depth + 1);
    const position = isFunction(node) ? node.params.findIndex((/** @type {Node} */ param) => mentions(param, name)) : -1;
    if (position >= 0) return isCalledByRunner(outer) ? meaningOfParameter(name, node.params[position], position) : 'unknown';

    for (const statement of Array.isArray(node.body) ? node.body : []) {
      const declared = statement.declarations?.find((/** @type {Node} */ each) => mentions(each.id, name));
      if (!declared) continue;
      const isFixed = statement.kind === 'const' && declared.id.type === 'Identifier' && declared.init.type !== 'ArrayExpression';
      return isFixed && isPlain(declared.init, outer) ? 'constant' : 'unknown';
    }
  }
  return 'unknown';
}

/**
 * @param {string} name
 * @param {Node} parameter
 * @param {number} position
 */
function meaningOfParameter(name, parameter, position) {
  if (position > 0) return parameter.type === 'Identifier' ? 'info' : 'unknown';
  const isTakenAsIs = parameter.properties?.some((/** @type {Node} */ each) => each.shorthand && each.value.name === name);
  return isTakenAsIs && OPTIONS.has(name) ? 'option' : 'unknown';
}

/**
 * Reports whether an expression has the same value whatever tests have done.
 * @param {Node} node
 * @param {Trail} trail
 * @returns {boolean}
 */
function isPlain(node, trail) {
  const allPlain = (/** @type {Node[]} */ nodes) => nodes.every((each) => isPlain(each, trail));
  const chain = chainOf(node);
  if (FACT.test(chain) || chain === 'undefined') return true;
  if (/^\w+\.project\.(name|use\.\w+)$/.test(chain)) return meaningOf(chain.split('.')[0], trail) === 'info';

  switch (node.type) {
    case 'Literal':
    case 'StringLiteral':
    case 'NumericLiteral':
    case 'BooleanLiteral':
    case 'NullLiteral':
    case 'RegExpLiteral':
      return true;
    case 'Identifier':
      return ['option', 'constant'].includes(meaningOf(node.name, trail));
    case 'UnaryExpression':
    case 'BinaryExpression':
    case 'LogicalExpression':
    case 'ConditionalExpression':
    case 'ArrayExpression':
    case 'ChainExpression':
    case 'ParenthesizedExpression':
    case 'TSNonNullExpression':
      return allPlain(childrenOf(node));
    case 'MemberExpression':
    case 'OptionalMemberExpression':
      return !node.computed && isPlain(node.object, trail);
    default:
      return isPureCall(node, trail);
  }
}

/**
 * @param {Node} node
 * @param {Trail} trail
 */
function isPureCall(node, trail) {
  if (!node.type.endsWith('CallExpression') || node.callee.computed) return false;
  const { object, property, name } = node.callee;
  return PURE.has(property?.name ?? name) && [object ?? [], node.arguments].flat().every((operand) => isPlain(operand, trail));
}

/**
 * Reports whether the function at the end of a trail is a test, a hook, a fixture or the condition of a group's skip.
 * @param {Trail} trail
 */
function isCalledByRunner(trail) {
  const holders = trail.slice(0, -1).filter(({ type }) => !/^(ObjectExpression|ArrayExpression|(Object)?Property)$/.test(type));
  const call = holders.at(-1);
  return call?.type === 'CallExpression' && (DECLARATION.test(chainOf(call.callee)) || isSkip(call));
}

/** @param {Node} node */
const isSkip = (node) => node.type === 'CallExpression' && /(^|\.)(skip|fixme)$/.test(chainOf(node.callee));

/**
 * @param {Node} node
 * @returns {boolean}
 */
const mayReturn = (node) => node.type === 'ReturnStatement' || (!isFunction(node) && childrenOf(node).some(mayReturn));

/**
 * Reports whether only plain conditions decide that the code at the end of a trail is reached.
 * @param {Trail} trail
 * @returns {boolean}
 */
function isPlainlyReached(trail) {
  const outer = trail.slice(0, -1);
  const [parent, node] = trail.slice(-2);
  if (isFunction(parent)) return isCalledByRunner(outer);
  switch (parent.type) {
    case 'ExpressionStatement':
    case 'ReturnStatement':
    case 'AwaitExpression':
      return isPlainlyReached(outer);
    case 'IfStatement':
      return isPlain(parent.test, outer) && isPlainlyReached(outer);
    case 'BlockStatement':
      return !parent.body.slice(0, parent.body.indexOf(node)).some(mayReturn) && isPlainlyReached(outer);
    default:
      return false;
  }
}

/** @param {Trail} trail which ends at a call that skips */
function isPlainCall(trail) {
  /** @type {Node | undefined} */
  const condition = trail[trail.length - 1].arguments[0];
  if (!condition || !isFunction(condition)) return (!condition || isPlain(condition, trail)) && isPlainlyReached(trail);

  const { body } = condition;
  const onlyReturns = body.type === 'BlockStatement' && body.body.length === 1 && body.body[0].type === 'ReturnStatement';
  return isPlain(onlyReturns ? body.body[0].argument : body, [...trail, condition]);
}

/**
 * Returns the nodes that enclose an offset in the source.
 * @param {Node} node
 * @param {number} offset
 * @returns {Trail}
 */
function trailTo(node, offset) {
  const child = childrenOf(node).find(({ start, end }) => start <= offset && offset < end);
  return child ? [node, ...trailTo(child, offset)] : [node];
}

class PlainSkips {
  #parse;
  /** @type {Map<string, {lines: string[], tree: Node}>} */
  #files = new Map();

  /** @param {Parse} parse */
  constructor(parse) {
    this.#parse = parse;
  }

  /**
   * Reports whether the skip that was called at a location plainly cannot depend on a test.
   * @param {Location | undefined} location
   */
  has(location) {
    if (!location) return false;
    try {
      const { lines, tree } = this.#read(location.file);
      const lineStart = lines.slice(0, location.line - 1).reduce((sum, line) => sum + line.length + 1, 0);
      const trail = trailTo(tree, lineStart + location.column - 1);
      const depth = trail.map(({ type }) => type).lastIndexOf('CallExpression');
      return depth >= 0 && isSkip(trail[depth]) && isPlainCall(trail.slice(0, depth + 1));
    } catch {
      return false; // source that cannot be read shows nothing
    }
  }

  /** @param {string} file */
  #read(file) {
    let parsed = this.#files.get(file);
    if (!parsed) {
      const source = fs.readFileSync(file, 'utf8');
      parsed = { lines: source.split('\n'), tree: /** @type {Node} */ (this.#parse(source, file)) };
      this.#files.set(file, parsed);
    }
    return parsed;
  }
}

module.exports = { FACT, PlainSkips };
