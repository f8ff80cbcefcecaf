import { type CommonOptions, defineCommand, portNumber } from '../command.ts';
import { printResult } from '../output.ts';

interface Options extends CommonOptions {
  port: number;
  host: string;
  worker: boolean;
}

export const serveCommand = defineCommand('serve', {
  summary: "Serve the agents' API and the console, and judge candidates.",
  examples: ['sluice serve', 'sluice serve --port 0 --json'],
})
  .option('--port <n>', 'the port; 0 picks a free one', portNumber, 8080)
  .option('--host <h>', 'the address to listen on', '127.0.0.1')
  .option('--no-worker', 'take candidates, but leave them for `sluice worker` to judge')
  .action(async (options: Options) => {
    const [{ untilSignal }, { startServer }, { LINKS }, { firstToken }, { CONSOLE }] = await Promise.all([
      import('../until-signal.ts'),
      import('../../app/server.ts'),
      import('../../open-lane/links.ts'),
      import('../admins.ts'),
      import('../../server/console/define.ts'),
    ]);
    await untilSignal(options, {
      start: (app) => startServer(app, options),
      async announce(app, { url }) {
        // Only now, so that a start that fails cannot use up the token's one showing.
        const { token, file } = await firstToken(app);
        printResult(options, { url, admin_token: token, admin_token_file: file }, (look) =>
          [
            `Sluice is listening on ${look.bold(url)}`,
            `Agents start at ${url}${LINKS.llms_txt}`,
            `The console is at ${url}${CONSOLE}`,
            ...(token
              ? ['', "Sign in with the owner's token, which is not shown again:", `  ${look.bold(token)}`]
              : []),
            ...(file ? ['', `Sign in with the owner's token. Take it from ${file}, and then delete that file.`] : []),
          ].join('\n'),
        );
      },
    });
  });
