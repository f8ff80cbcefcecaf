import { type Dispatcher, fetch as undiciFetch } from 'undici';
import { dispatcherVia, proxyFor } from '../support/proxy.ts';
import type { Model } from './model.ts';

const MAX_REPLY_BYTES = 64 * 1024 * 1024;
/** The makers' clients read an unfinished line again with every piece of it that arrives. */
const MAX_LINE_BYTES = 4 * 1024 * 1024;
const KEPT_CHARACTERS = 8192;

/** What passed over one connection. The makers' clients lose much of it: a cut, an error under status 200. */
export interface Heard {
  status?: number;
  headers?: Headers;
  /** The end of the body. */
  tail: string;
  silent: boolean;
  proxied?: boolean;
  /** Why the connection failed or broke. */
  broke?: unknown;
}

export interface Wire {
  fetch: typeof fetch;
  heard: Heard;
  close(): Promise<void>;
}

/** Given an iterator itself, `Response` throws outside any promise when a reader leaves early. */
const streamOf = (chunks: AsyncIterator<Uint8Array>) =>
  new ReadableStream<Uint8Array>({
    async pull(stream) {
      const { done, value } = await chunks.next();
      if (done) stream.close();
      else stream.enqueue(value);
    },
  });

/** A `fetch` for one exchange, whose only time-out is the model's silence. */
export function openWire({ silenceMs }: Model, signal?: AbortSignal): Wire {
  let dispatcher: Dispatcher | undefined;
  const heard: Heard = { tail: '', silent: false };
  const stop = new AbortController();
  const abort = () => stop.abort();
  signal?.addEventListener('abort', abort);
  if (signal?.aborted) abort();
  let timer: NodeJS.Timeout | undefined;

  async function* listen(body: AsyncIterable<Uint8Array> | null) {
    const decoder = new TextDecoder();
    let [bytes, inLine] = [0, 0];
    try {
      for await (const chunk of body ?? []) {
        timer?.refresh();
        bytes += chunk.length;
        if (bytes > MAX_REPLY_BYTES) throw new Error(`the reply passed the limit of ${MAX_REPLY_BYTES / 2 ** 20} MB`);
        const lineEnd = chunk.lastIndexOf(0x0a);
        inLine = lineEnd === -1 ? inLine + chunk.length : chunk.length - lineEnd - 1;
        if (inLine > MAX_LINE_BYTES) throw new Error(`a line passed the limit of ${MAX_LINE_BYTES / 2 ** 20} MB`);
        heard.tail = (heard.tail + decoder.decode(chunk, { stream: true })).slice(-KEPT_CHARACTERS);
        yield chunk;
      }
    } catch (error) {
      heard.broke = error;
      throw error;
    }
  }

  const send: typeof fetch = async (url, init) => {
    timer ??= setTimeout(() => {
      heard.silent = true;
      abort();
    }, silenceMs);
    const proxy = proxyFor(new URL(String(url)));
    heard.proxied = proxy !== undefined;
    dispatcher ??= await dispatcherVia(proxy, { headersTimeout: 0, bodyTimeout: 0, connectTimeout: 0 });
    const response = await undiciFetch(String(url), {
      method: init?.method ?? 'GET',
      headers: [...new Headers(init?.headers)],
      body: typeof init?.body === 'string' ? init.body : null,
      // A redirect would carry the key and the code to an address that the owner never named.
      redirect: 'manual',
      signal: stop.signal,
      dispatcher,
    }).catch((error: unknown) => {
      heard.broke = error;
      throw error;
    });
    timer.refresh();
    heard.status = response.status;
    heard.headers = new Headers([...response.headers]);
    const body = listen(response.body);
    if (response.ok) return new Response(streamOf(body), { headers: heard.headers });
    // Refusals are read here, since one client prints to the terminal as it reads them.
    for await (const _ of body);
    throw new Error(`status ${response.status}`);
  };

  return {
    fetch: send,
    heard,
    async close() {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      await dispatcher?.destroy();
    },
  };
}
