import { createRequire } from 'node:module';
import type { JsxOptions } from 'oxc-transform';
import { transform } from 'sucrase';
import { compilerOptionsFor, resolveFrom } from './resolve.ts';

const MODULE_SYNTAX = /^\s*(import|export)\b(?!\s*\()|[;}]\s*(import|export)[\s{*]|\bimport\s*\(/m;
const MAYBE_JSX = /<\/[\w.]*>|\/>/;

export function toCommonJs(path: string, text: string): string {
  const isTypeScript = /\.([cm]?ts|tsx)$/.test(path);
  const code = (isTypeScript || MAYBE_JSX.test(text) ? compiled(path, text, isTypeScript) : text).replace(
    /\bimport\.meta\b/g,
    'sluiceImportMeta',
  );
  if (!MODULE_SYNTAX.test(code)) return code;
  return transform(code, {
    transforms: ['imports'],
    disableESTransforms: true,
    keepUnusedImports: true,
    filePath: path,
  }).code;
}

function compiled(path: string, text: string, isTypeScript: boolean): string {
  const { transformSync } = createRequire(import.meta.url)('oxc-transform') as typeof import('oxc-transform');
  const jsx = path.endsWith('x') || !isTypeScript ? jsxOptionsFor(path) : undefined;
  const { code, errors } = transformSync(path, text, {
    lang: isTypeScript ? undefined : 'jsx',
    sourceType: 'unambiguous',
    jsx,
  });
  if (!code && errors[0]) throw new SyntaxError(`${path}: ${errors[0].message}`);
  return code;
}

function jsxOptionsFor(path: string): JsxOptions {
  const { jsx, jsxFactory, jsxFragmentFactory, jsxImportSource = 'react' } = compilerOptionsFor(path);
  const isAutomatic = jsx !== 'react' && !jsxFactory && resolveFrom(path, `${jsxImportSource}/jsx-runtime`);
  return isAutomatic
    ? { importSource: jsxImportSource }
    : { runtime: 'classic', pragma: jsxFactory, pragmaFrag: jsxFragmentFactory };
}
