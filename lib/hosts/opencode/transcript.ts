// Writes a chat down as text for an agent, with the answers that were given in dialogs and the images that were pasted.
import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { saveImage } from '../../base/images.ts';
import { type Attachment, type Message, spokenText } from '../../engines/opencode/protocol.ts';
import { answerLine, withoutAnswerLines } from '../../workflows/conversation.ts';

const AnsweredQuestions = z.object({
  name: z.literal('question'),
  state: z.object({
    input: z.object({ questions: z.array(z.object({ question: z.string() })) }),
    metadata: z.object({ answers: z.array(z.array(z.string())) }),
  }),
});

/** `pasted` came with the command itself. Images are saved in the project, so that documents can link to them. */
export async function transcribe(root: string, messages: Message[], pasted: Attachment[]): Promise<string> {
  const paragraphs = await Promise.all(messages.map((message) => paragraphsOf(root, message)));
  const withCommand = (await imageLinks(root, pasted)).map((link) => `User, with the request: ${link}`);
  return [...paragraphs.flat(), ...withCommand].join('\n\n');
}

async function paragraphsOf(root: string, message: Message): Promise<string[]> {
  const said = (speaker: string, text = '') => (text ? [`${speaker}: ${withoutAnswerLines(text)}`] : []);
  switch (message.type) {
    case 'user':
      return said('User', [message.text || [], await imageLinks(root, message.files)].flat().join('\n'));
    case 'compaction':
      return said('Summary of the earlier conversation', message.summary);
    case 'assistant':
      return [...said('Assistant', spokenText(message)), ...(message.content ?? []).flatMap(answersIn)];
    default:
      return [];
  }
}

function answersIn(part: unknown): string[] {
  const state = AnsweredQuestions.safeParse(part).data?.state;
  return (state?.input.questions ?? []).flatMap(({ question }, index) => {
    const answer = state?.metadata.answers[index]?.join(', ');
    return answer ? answerLine({ question, answer }) : [];
  });
}

async function imageLinks(root: string, files: Attachment[] = []): Promise<string[]> {
  const links = files.map(async (file, index) => {
    const path = await saveImage(root, await contentOf(file));
    return path ? `![${/^\[(Image \d+)\]$/.exec(file.mention?.text ?? '')?.[1] ?? `Image ${index + 1}`}](${path})` : [];
  });
  return (await Promise.all(links)).flat();
}

/** A stored message holds its file's content. A command may hold only the file's address. */
async function contentOf({ data, uri = '' }: Attachment): Promise<Buffer> {
  if (uri.startsWith('file:')) return readFile(new URL(uri)).catch(() => Buffer.of());
  return Buffer.from(data ?? /^data:[^,]*;base64,(.*)/s.exec(uri)?.[1] ?? '', 'base64');
}
