import type { Report, ReportedFinding } from '../../../engine/report.ts';
import { plural, printable } from '../../../support/text.ts';
import { Badge, Card } from '../../pages/components.tsx';
import { Code } from '../parts/bits.tsx';
import { Finding } from './gates.tsx';
import { searchedFiles } from './points.ts';
import { type FileDiff, type Row, readDiff } from './read-diff.ts';

const SIGNS: Partial<Record<Row['kind'], string>> = { added: '+', removed: '−' };
const NOTES_IN_A_FILE = 20;

function DiffRow({ row, isUnreached, findings }: { row: Row; isUnreached: boolean; findings: ReportedFinding[] }) {
  return (
    <>
      <div class={isUnreached ? `line ${row.kind} unreached` : `line ${row.kind}`}>
        <span class="place" data-text={row.before} />
        <span class="place" data-text={row.after} />
        <span class="sign">{SIGNS[row.kind]}</span>
        <code>
          {row.tokens.map(({ text, colour }) =>
            colour ? <span class={`token-${colour}`}>{printable(text)}</span> : printable(text),
          )}
        </code>
        {isUnreached && <span class="flag">never ran</span>}
      </div>
      {findings.map((finding) => (
        <div class="annotation">
          <Finding finding={finding} isInPlace />
        </div>
      ))}
    </>
  );
}

function FileCard({ file: { path, note, mode, rows }, report }: { file: FileDiff; report: Report | null }) {
  const unreached = new Set<number | undefined>(
    searchedFiles(report).find(({ file }) => file === path)?.unreached_lines,
  );
  const findings = (report?.gates ?? [])
    .flatMap((gate) => gate.findings)
    .filter(
      ({ file, line, effect, rule }) =>
        file === path && line && rule !== 'unreached' && (effect !== 'list' || rule === 'differs'),
    )
    .slice(0, NOTES_IN_A_FILE);
  const count = (kind: Row['kind']) => rows.filter((row) => row.kind === kind).length;
  const aside = (
    <>
      {unreached.size > 0 && <Badge tone="warn">{plural(unreached.size, 'line')} never ran</Badge>}
      {mode && <Badge tone="warn">{mode.replace('\n', ', ')}</Badge>}
      {note && <Badge>{note} file</Badge>}
      <span class="count good">+{count('added')}</span>
      <span class="count bad">−{count('removed')}</span>
    </>
  );
  return (
    <Card title={<Code text={path} />} aside={aside} flush>
      <div class="diff">
        {rows.map((row) => (
          <DiffRow
            row={row}
            isUnreached={unreached.has(row.after)}
            findings={findings.filter(({ line }) => line === row.after)}
          />
        ))}
      </div>
    </Card>
  );
}

/** Nothing is cut or folded, and long lines wrap, so that no part of a change can hide. */
export function Diff({ diff, report }: { diff: string; report: Report | null }) {
  const files = readDiff(diff);
  return (
    <div class="stack" id="diff">
      {files?.map((file) => <FileCard file={file} report={report} />) ?? (
        <Card title="Diff">
          <pre>{printable(diff)}</pre>
        </Card>
      )}
    </div>
  );
}
