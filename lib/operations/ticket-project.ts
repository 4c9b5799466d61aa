import * as z from 'zod';

export const ticketProject = z.string().optional().describe('the ticket project');
