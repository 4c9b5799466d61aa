import { codeReview, verdict } from '../test/support/replies.ts';

/**
 * An engine that sleeps through each turn, and passes every review. `implement` is the coder's shell command.
 * It is a shell script, since hundreds of starts of Node would measure the agent and not the fleet.
 */
export function sleepingAgent(turnSeconds: number, implement = 'echo 1 > "$LEMNOS_TICKET.js"') {
  const script = `sleep ${turnSeconds}
case "$LEMNOS_STEP" in
  implement) ${implement} ;;
  fix) echo 'I cannot.' ;;
  review-code) echo '${codeReview()}' ;;
  review-stage) echo '${verdict()}' ;;
esac`;
  return { type: 'command', command: ['sh', '-c', script] };
}
