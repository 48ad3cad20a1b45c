import { describe, expect, it } from 'vitest';
import { pendingFor } from '../../../src/domain/dialog.ts';
import { finishAnswer, followHookDialog, followRelayDialog } from '../../../src/policy/dialogs.ts';

const dialog = pendingFor('one', { kind: 'permission', text: 'Bash: make' }, true);

describe('a dialog that its host does not know when the answer comes', () => {
  function missed(open) {
    const agent: any = { actions: [] };
    open(agent);
    finishAnswer({} as any, agent, { pending: dialog.id, choice: 'allow' }, 'action', { outcome: 'gone', detail: '' });
    return agent;
  }
  const asks = (agent) => followHookDialog(agent, { dialog }, 'host');

  it('can be answered once its hook has asked the restarted host', () => {
    const agent = missed(asks);
    expect(agent.pending).toMatchObject({ id: dialog.id, answerable: false });
    asks(agent);
    expect(agent.pending).toEqual(dialog);
  });

  it('stays closed once its hook has said so', () => {
    const agent = missed(asks);
    followHookDialog(agent, { closes: dialog.id }, 'host');
    asks(agent);
    expect(agent.pending).toBeUndefined();
  });

  it('stays closed if it was read from a screen or a socket, though a late poll lists it', () => {
    const lists = (agent) => followRelayDialog(agent, dialog);
    const agent = missed(lists);
    lists(agent);
    expect(agent.pending).toBeUndefined();
  });
});
