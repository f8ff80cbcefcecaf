import type { Settings } from '../../config/settings.ts';
import { LINKS } from '../../open-lane/links.ts';
import { Card, Heading } from '../pages/components.tsx';
import { firstRequests, mcpClients } from './commands.ts';
import { Frame, Pasteable } from './frame.tsx';
import { fill, type Reader } from './reader.tsx';

export function Guide({ reader, settings }: { reader: Reader; settings: Settings }) {
  const { words, origin } = reader;
  const mode = settings.CONTRIB_REGISTRATION;
  const invites = { local: words.registrationLocal, invite: words.registrationInvite, open: words.registrationOpen };
  const commands = firstRequests(origin, { needsInvite: mode === 'invite' });
  const steps = [
    [words.register, `${words.registerText} ${invites[mode]}`, commands.register],
    [words.take, words.takeText, commands.take],
    [words.send, words.sendText, commands.send],
    [words.read, words.readText, commands.read],
  ] as const;
  const board = (
    <a href={LINKS.board}>
      <code>{LINKS.board}</code>
    </a>
  );
  return (
    <Frame reader={reader} title={words.guideTitle}>
      <Heading title={words.guideTitle} lead={fill(words.guideLead)} />
      <div class="guide">
        <ol class="card requests">
          {steps.map(([name, text, command]) => (
            <li class="stack tight">
              <h2>{name}</h2>
              <p class="muted">{fill(text)}</p>
              <Pasteable text={command} scrolls />
            </li>
          ))}
        </ol>
        <div class="stack">
          <Card id="mcp" title={words.mcp} flush>
            <div class="card-body stack tight">
              <p>{fill(words.mcpText, { url: <code>{LINKS.mcp}</code> })}</p>
              <p class="muted small">{fill(words.mcpToken)}</p>
            </div>
            {mcpClients(origin).map(({ name, file, text }, index) => (
              <details class="fold" open={index === 0}>
                <summary>
                  {name} <span class="muted small">{file ? <code>{file}</code> : words.inTerminal}</span>
                </summary>
                <Pasteable text={text} />
              </details>
            ))}
          </Card>
          <Card title={words.feedback}>
            <p>{fill(words.feedbackText, { url: board })}</p>
          </Card>
        </div>
      </div>
    </Frame>
  );
}
