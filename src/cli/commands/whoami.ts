import type { Command } from 'commander';
import { printJson, say } from '../output/print.ts';
import { connect, remoteCommand, type RemoteOptions } from '../remote.ts';

export function whoamiCommand(): Command {
  return remoteCommand('whoami', 'show who the server takes you for', {
    examples: ['berth whoami', 'berth whoami --json'],
  }).action(async (options: RemoteOptions) => {
    const identity = await connect(options).whoami();
    const { auth, user_id: user, scope, project_id: project, roles, rules } = identity;
    if (options.json) printJson(identity);
    else {
      say(
        `User:   ${user} (${auth})`,
        `Scope:  ${project === null ? scope : `project ${project}`}`,
        `Roles:  ${roles.join(', ') || 'none'}`,
        `Rules:  ${rules.length} passed; --json lists them`,
      );
    }
  });
}
