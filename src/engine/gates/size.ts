import { isRegular } from '../../repo/tree.ts';
import { plural } from '../../support/text.ts';
import type { Finding, Gate } from './gate.ts';

export const MIN_FILE_BYTES = 64;

export const size: Gate = {
  name: 'size',
  rejectCode: 'size',
  runsCode: false,
  async run({ change, maxFileBytes = Number.POSITIVE_INFINITY }) {
    const findings = change.files.flatMap(({ path: file, before, after }): Finding | [] => {
      if (!after || !isRegular(after)) return [];
      const bytes = plural(after.content.length, 'byte');
      if (after.content.length > maxFileBytes) {
        const message = `${file} is ${bytes}, over the limit of ${plural(maxFileBytes, 'byte')}.`;
        return { rule: 'too_large', weight: 'fault', file, message, mend: 'Send a smaller file.' };
      }
      if (after.content.length >= MIN_FILE_BYTES || (before?.content.length ?? 0) < MIN_FILE_BYTES) return [];
      const message = `${file} is all but emptied: ${bytes} of ${before?.content.length.toLocaleString('en')} are left.`;
      return {
        rule: 'too_small',
        weight: 'fault',
        file,
        message,
        mend: 'Send the whole file, not only the part that changes.',
      };
    });
    const bytes = change.files.reduce((sum, { after }) => sum + (after?.content.length ?? 0), 0);
    const files = change.files.length;
    return { summary: `${plural(files, 'file')}, ${plural(bytes, 'byte')}`, findings, evidence: { files, bytes } };
  },
};
