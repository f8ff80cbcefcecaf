import MarkdownIt from 'markdown-it';
import type { Problem } from '../../src/engine/formats/protocol.ts';
import { isScriptUrl } from '../shared/html.ts';

const markdown = new MarkdownIt({ linkify: true });
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.validateLink = () => true;

/** The format is a title, a summary in a quote, any prose, and then sections that list links. */
export function readLlmsText(text: string): { problems: Problem[]; urls: string[] } {
  const tokens = markdown.parse(text, {});
  const problems: Problem[] = [];
  const urls: string[] = [];
  const fault = (message: string, line?: number, identity = message) =>
    problems.push({ rule: 'invalid', weight: 'fault', message, identity, line });
  const gap = (message: string, line?: number) =>
    problems.push({ rule: 'undescribed', weight: 'note', message, identity: message, line });

  if (tokens[0]?.tag !== 'h1' || !tokens[1]?.content)
    fault('It must start with the name of the project, as "# Name".', 1);
  else if (tokens[3]?.type !== 'blockquote_open') gap('No summary in a "> " quote follows the title.', 1);
  let isInSection = false;
  for (const [index, { type, tag, map, children, level, content }] of tokens.entries()) {
    const line = map ? map[0] + 1 : undefined;
    if (type === 'heading_open' && tag === 'h1' && index > 0) fault('It may have only one "# " title.', line);
    isInSection ||= tag === 'h2';
    const links = (children ?? []).flatMap((child) => child.attrGet('href') ?? []);
    urls.push(...links);
    for (const url of links) if (isScriptUrl(url)) fault('It has a link that runs script.', line, url);

    const isListed = isInSection && level === 3 && tokens[index - 2]?.type === 'list_item_open';
    if (isListed && links.length === 0)
      fault('An item in a section must be a link: "- [name](url): notes".', line, content);
    else if (isListed && children?.at(-1)?.type === 'link_close') gap(`The link to ${links[0]} has no notes.`, line);
  }
  return { problems, urls };
}
