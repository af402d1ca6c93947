// Prints the built SDK's public names as JSON: each a list of the name and the facts about it.

import { createRequire } from "node:module";
import { dirname } from "node:path";
import ts from "typescript";

/** @typedef {Generator<string[]>} Entries */

const require = createRequire(import.meta.url);
const MODULES = ["cofio", "cofio/testing"];
const DIST = dirname(require.resolve("cofio"));

/** @param {string} module */
const declarationsOf = (module) => require.resolve(module).replace(/js$/, "d.ts");

const program = ts.createProgram(MODULES.map(declarationsOf), {
  strict: true,
  module: ts.ModuleKind.Node16,
  lib: ["lib.es2023.d.ts"],
  types: ["node"],
});
const checker = program.getTypeChecker();
const exported = MODULES.flatMap((module) => {
  const file = program.getSourceFile(declarationsOf(module));
  const symbol = file && checker.getSymbolAtLocation(file);
  if (!symbol) throw new Error(`${module} has no declarations; run \`make sdk-ts\``);
  return checker.getExportsOfModule(symbol).map((one) => ({
    path: `${module}.${one.name}`,
    symbol: one.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(one) : one,
    isValue: one.name in require(module),
  }));
});

/** @param {ts.Declaration} declaration */
const isOurs = (declaration) => declaration.getSourceFile().fileName.startsWith(DIST);

/** @param {ts.Symbol} symbol */
const isOptional = (symbol) => Boolean(symbol.flags & ts.SymbolFlags.Optional);

/** @param {ts.Symbol} symbol */
const typeOf = (symbol) => checker.getNonNullableType(checker.getTypeOfSymbol(symbol));

/**
 * Without those that are private, or that an array or an error has anyway.
 * @param {ts.Type} type
 */
function propertiesOf(type) {
  const hidden = ts.ModifierFlags.NonPublicAccessibilityModifier;
  return checker.getPropertiesOfType(type).filter(({ name, declarations = [] }) => {
    const shown = declarations.every(
      (d) => isOurs(d) && !(ts.getCombinedModifierFlags(d) & hidden),
    );
    return shown && !/^(#|__[@#])/.test(name);
  });
}

/**
 * The containers around a type, such as Promise and Array, and then the type.
 * @param {ts.Type} type
 * @returns {[string[], ts.Type]}
 */
function unwrapped(type) {
  const [item] = /** @type {ts.TypeReference} */ (type).typeArguments ?? [];
  if (!item || !type.getSymbol() || type.isClassOrInterface()) return [[], type];
  const [inner, core] = unwrapped(checker.getNonNullableType(item));
  return [[type.symbol.name, ...inner], core];
}

/**
 * What a caller passes.
 * @param {string} path
 * @param {ts.Type} type
 * @param {boolean} required
 * @returns {Entries}
 */
function* input(path, type, required) {
  yield required ? [path, "required"] : [path];
  const [, core] = unwrapped(type);
  // A result that is passed back, which its own name covers.
  if (core.getSymbol()?.declarations?.some((d) => /results/.test(d.getSourceFile().fileName)))
    return;
  for (const property of propertiesOf(core)) {
    yield* input(`${path}.${property.name}`, typeOf(property), !isOptional(property));
  }
}

/**
 * What a caller reads or calls. An exported type is only named, since it has its own entries.
 * @param {string} path
 * @param {ts.Type} type
 * @param {string[]} facts
 * @returns {Entries}
 */
function* output(path, type, facts) {
  const [containers, core] = unwrapped(type);
  const named = exported.find(({ symbol }) => symbol === (core.aliasSymbol ?? core.getSymbol()));
  if (named && !(named.symbol.flags & ts.SymbolFlags.Function)) {
    yield [path, ...facts, [...containers, named.symbol.name].join(" of ")];
  } else {
    yield [path, ...facts, ...containers.slice(0, 1)];
    yield* members(path, core);
  }
}

/**
 * @param {string} path
 * @param {ts.Type} type
 * @returns {Entries}
 */
function* members(path, type) {
  for (const signature of type.getCallSignatures()) {
    for (const [place, parameter] of signature.parameters.entries()) {
      const declared = /** @type {ts.ParameterDeclaration} */ (parameter.valueDeclaration);
      const required = !checker.isOptionalParameter(declared) && !declared.dotDotDotToken;
      yield* input(`${path}(${place + 1})`, typeOf(parameter), required);
    }
    yield* output(`${path}()`, checker.getNonNullableType(signature.getReturnType()), []);
  }
  for (const property of propertiesOf(type)) {
    const facts = isOptional(property) ? [] : ["always there"];
    yield* output(`${path}.${property.name}`, typeOf(property), facts);
  }
}

/** @returns {Entries} */
function* names() {
  for (const { path, symbol, isValue } of exported) {
    yield isValue ? [path, "value"] : [path];
    const isType = symbol.flags & ts.SymbolFlags.Type;
    const type = isType ? checker.getDeclaredTypeOfSymbol(symbol) : typeOf(symbol);
    for (const choice of type.isUnion() ? type.types : []) {
      if (choice.isStringLiteral()) yield [`${path}."${choice.value}"`];
    }
    yield* members(path, type);
  }
}

console.log(JSON.stringify([...names()]));
