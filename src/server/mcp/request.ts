import { invalid } from '../../open-lane/refusal.ts';
import { storable } from '../../store/text.ts';
import { type Action, argumentFor } from './tools.ts';

/** An argument can then be neither a second path segment nor a second header. */
const encoded = (value: string) => encodeURIComponent(storable(value));

function textOf(name: string, value: unknown): string | undefined {
  if (value === undefined || value === null || value === '') return undefined;
  if (typeof value === 'object') throw invalid({ field: name, message: 'must be text or a number' });
  return String(value);
}

/**
 * The HTTP request that a call of a tool stands for. It keeps the host and the headers of the one that carried the call,
 * so that the guards see the same visitor.
 */
export function requestFor(action: Action, given: Record<string, unknown>, carrier: Request): Request {
  const rest = new Map(Object.entries(given));
  const take = (name: string) => {
    const text = textOf(name, rest.get(name));
    rest.delete(name);
    return text;
  };
  const url = new URL(carrier.url);
  const headers = new Headers(carrier.headers);
  for (const name of ['content-length', 'content-type', 'transfer-encoding']) headers.delete(name);
  const token = take('token');
  if (token) headers.set('authorization', `Bearer ${encoded(token)}`);

  let { path } = action;
  for (const { name, in: place } of action.parameters ?? []) {
    const value = take(argumentFor(name));
    if (place === 'path') {
      if (!value || /^\.+$/.test(value)) throw invalid({ field: name, message: 'must be an id' });
      path = path.replace(`{${name}}`, encoded(value));
    } else if (value && place === 'query') {
      url.searchParams.set(name, value);
    } else if (value) {
      headers.set(name, encoded(value));
    }
  }
  url.pathname = path;

  const [type] = Object.keys(action.requestBody?.content ?? {});
  if (type) headers.set('content-type', type);
  const body = type === 'text/csv' ? take('csv') : type && JSON.stringify(Object.fromEntries(rest));
  if (type && !body) throw invalid({ field: 'csv', message: "must hold the pair's csv_header and one row" });
  return new Request(url, { method: action.method, headers, body, signal: carrier.signal });
}
