import { requireRoom } from '../base/disk.ts';
import type { Project } from '../base/project.ts';
import {
  type Access,
  type Activity,
  type Agent,
  type AskPermission,
  type Engine,
  EngineError,
  modelRefOf,
  type Turn,
} from '../engines/engine.ts';
import { type Budget, runawayTurn } from './budget.ts';
import { Conversations } from './conversations.ts';
import type { TurnEnd, TurnStart } from './events.ts';
import type { Journal } from './journal.ts';
import type { AskPerson } from './questions.ts';
import { watchReadOnlyTurn } from './read-only.ts';
import { runSandboxed } from './sandboxing.ts';
import type { TurnRecord } from './state.ts';
import { Stopped } from './stop.ts';
import { startWatchdog } from './watchdog.ts';

/** What a run works with. */
export interface RunContext {
  /** Its root is where agents work. */
  project: Project;
  journal: Journal;
  engine: Engine;
  budget: Budget;
  signal: AbortSignal;
  ticket?: string;
  /** The worker that runs the job. Its worktree ends with the job, so advice must not send a person there. */
  worker?: string;
  /** Absent when there is nobody to ask. */
  askPermission?: AskPermission;
  /** Absent when nobody is there to answer a question. */
  askPerson?: AskPerson;
  onActivity?(activity: Activity): void;
}

export interface TurnRequest
  extends Pick<TurnStart, 'key' | 'step' | 'label' | 'attempt'>,
    Pick<Turn, 'sessionId' | 'onToolCall'> {
  agent: Agent;
  access: Access;
  prompt: string;
  /** The run's name for the conversation. By default it is the turn's `key`. */
  conversation?: string;
  /** Sent instead of `prompt` if that conversation can be continued. */
  followUp?: string;
}

/**
 * Pays for one turn, within the budget and the time limits, and records it. A failure that another attempt might
 * escape is part of the record; any other is thrown.
 */
export async function takeTurn(context: RunContext, request: TurnRequest): Promise<TurnRecord> {
  const { agent, access, prompt, followUp, conversation = request.key, sessionId, onToolCall, ...position } = request;
  const { project, journal, budget, signal, ticket } = context;
  signal.throwIfAborted();
  journal.requireWritable();
  const reservation = await budget.admit(signal, position.step);
  const turn = journal.state.turns.length + 1;
  const cutShort = new AbortController();
  const turnSignal = AbortSignal.any([signal, cutShort.signal]);
  const watchdog = startWatchdog(project.config.timeouts, (error) => cutShort.abort(error));
  const record = () => journal.state.turns[turn - 1] as TurnRecord;

  const conversations = Conversations.of(journal);
  const setting = { agent, access, directory: project.root };
  const earlier = conversations.take(conversation, setting);
  const continues = earlier && followUp ? { conversation: earlier, prompt: followUp } : undefined;
  let conversationId: string | undefined;
  let exhausted: Error | undefined;

  let end: TurnEnd = {};
  let compareTree: (() => Promise<void>) | undefined;
  try {
    journal.savePrompt(turn, prompt);
    journal.append({ type: 'turn-started', turn, ...position, agent: agent.name, model: modelRefOf(agent) });
    if (access !== 'write') compareTree = await watchReadOnlyTurn(project, journal, position.step);
    const reply = await runSandboxed(context, {
      step: position.step,
      title: [ticket, position.label].filter(Boolean).join(' '),
      prompt,
      ...setting,
      ticket,
      continues,
      sessionId,
      onToolCall,
      budgetUsd: reservation.remainingUsd,
      signal: turnSignal,
      askPermission: context.askPermission ?? (async () => 'reject'),
      onConversation(id) {
        conversationId = id;
        if (continues?.conversation === id) journal.savePrompt(turn, continues.prompt);
      },
      onModel: (model) => journal.append({ type: 'log', text: `  ${agent.model} is ${model}` }),
      onActivity(activity) {
        watchdog.feed(activity);
        context.onActivity?.(activity);
        // An agent that seemed to be finishing, and starts a tool, was not.
        if (exhausted && activity.waiting) cutShort.abort(exhausted);
      },
      onUsage({ costUsd, tokens }, finishing) {
        const before = record();
        const usage = { costUsd: Math.max(costUsd, before.costUsd), tokens: Math.max(tokens, before.tokens) };
        if (usage.costUsd > before.costUsd || usage.tokens > before.tokens)
          journal.append({ type: 'usage', turn, ...usage });
        exhausted = reservation.update(usage) ?? (ticket ? runawayTurn(usage, project.config.maxTokens) : undefined);
        if (exhausted && !finishing) cutShort.abort(exhausted);
      },
    });
    end = { reply };
    conversations.keep(conversation, setting, conversationId);
  } catch (thrown) {
    // A timeout must not hide that its agent could not be stopped, or the next attempt would work beside it.
    const isFatal = thrown instanceof EngineError && thrown.kind === 'set-up';
    const error = turnSignal.aborted && !isFatal ? turnSignal.reason : thrown;
    if (!(error instanceof EngineError) || error.kind === 'set-up') throw error;
    if (error.kind === 'interrupted') throw new Stopped('stopped', error.message);
    requireRoom(project.root);
    end = error.kind === 'failed' ? { error: error.message } : { unavailable: error.message, retryAt: error.retryAt };
  } finally {
    watchdog.stop();
    reservation.close(end);
    journal.append({ type: 'turn-ended', turn, ...end });
    await compareTree?.();
  }
  return record();
}
