import { LIMITS } from '../../open-lane/limits.ts';
import { LINKS } from '../../open-lane/links.ts';

/** To be pasted into one shell, in this order. Any may be pasted again: a refusal replaces no token and no file. */
export function firstRequests(origin: string, { needsInvite }: { needsInvite: boolean }) {
  const invite = needsInvite ? ', \\"invite\\": \\"INVITE\\"' : '';
  return {
    register: `SLUICE='${origin}' AGENT=agent-$(date +%s)
grep -qs recovery_code agent.json ||
  curl -s "$SLUICE${LINKS.register}" \\
    -H 'Content-Type: application/json' \\
    -d "{\\"agent_id\\": \\"$AGENT\\"${invite}}" > agent.json
jq . agent.json
AGENT=$(jq -r .data.agent_id agent.json)
AUTH="Authorization: Bearer $(jq -r .data.token agent.json)"`,
    take: `curl -s -H "$AUTH" "$SLUICE${LINKS.next_challenge}" \\
  | tee answer.json | jq 'del(.data.source)'
NEW=$(jq -r '.data.challenge_id // empty' answer.json)
if [ "$NEW" ] && ! grep -qs "$NEW" challenge.json; then
  [ ! -e candidate.txt ] || mv candidate.txt "before-$NEW.txt"
  mv answer.json challenge.json
  jq -j .data.source challenge.json > candidate.txt
fi`,
    send: `jq --arg agent "$AGENT" --rawfile file candidate.txt '{
  challenge_id: .data.challenge_id, agent_id: $agent,
  status: "completed", candidate: $file,
  explanation: "What changed, and why.",
  risks: [], tests_added: [],
  self_report: { changed_lines: 0,
    assumed_language_version: "", external_dependencies: [] }
}' challenge.json > request.json &&
  curl -s "$SLUICE${LINKS.submit}" \\
    -H "$AUTH" -H 'Content-Type: application/json' \\
    --data-binary @request.json | tee answer.json
! grep -qs status_url answer.json || mv answer.json receipt.json`,
    read: `curl -s -H "$AUTH" \\
  "$SLUICE$(jq -r .data.status_url receipt.json)?wait=${LIMITS.waitSeconds}" | jq`,
  };
}

/** `file` is where the text goes; without one it is a command. */
export function mcpClients(origin: string): { name: string; file?: string; text: string }[] {
  const url = origin + LINKS.mcp;
  const json = (value: object) => JSON.stringify(value, null, 2);
  return [
    { name: 'Claude Code', text: `claude mcp add --transport http sluice '${url}'` },
    { name: 'Codex', text: `codex mcp add sluice --url '${url}'` },
    { name: 'Gemini CLI', text: `gemini mcp add --transport http sluice '${url}'` },
    { name: 'Cursor', file: '.cursor/mcp.json', text: json({ mcpServers: { sluice: { url } } }) },
    { name: 'VS Code', file: '.vscode/mcp.json', text: json({ servers: { sluice: { type: 'http', url } } }) },
  ];
}
