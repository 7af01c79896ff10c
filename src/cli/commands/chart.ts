import type { AnyStateMachine } from 'xstate';
import { readChart } from '../../../inspector/chart/read-chart.js';
import { writeMermaid } from '../../../inspector/chart/write-mermaid.js';
import { coordinatorMachine } from '../../machines/coordinator.js';
import { specialistMachine } from '../../machines/specialist.js';
import { defineCommand, usageError } from '../command.js';
import { print } from '../print.js';

const CHARTS = [
  {
    name: 'coordinator',
    machine: coordinatorMachine,
    about: `## The coordinator

Its three regions run side by side:

- \`route\` says how much the run may spend. It never moves to a shallower route.
- \`phase\` says what the coordinator is doing. In \`closing.concluded\` the outcome is decided and is being stored.
- \`activity\` says whether the run may go on. In \`overBudget\` its tokens or money are spent, and calls may still return
  what was paid for. In \`pausing\` a wait for a person is being stored. In \`waiting\` the run needs that person's answer.

A diamond is an event that the machine raises to choose its next phase, and "any state" stands for whichever state of its
region is active.`,
  },
  {
    name: 'specialist',
    machine: specialistMachine,
    about: `## A specialist

Each delegation has one actor. It is \`working\` under the route that it was dispatched on, or \`leading\` a nested team.`,
  },
];

const OPENING = `# Statecharts

\`signalbox chart\` prints this page from the machines themselves. An arrow is labelled \`event [guard]\`, and the first
guard that holds wins. Transitions that change no state are left out.`;

const draw = (machine: AnyStateMachine) => writeMermaid(readChart(machine));

export const chart = defineCommand({
  usage: 'chart [coordinator|specialist]',
  description: 'Prints the statecharts as Mermaid: both in a Markdown page, or only the one that you name.',
  maxArgs: 1,
  flags: {},
  async run({ args: [wanted] }) {
    if (wanted === undefined) {
      const sections = CHARTS.map(
        ({ about, machine }) => `${about}\n\n\`\`\`mermaid\n${draw(machine)}\n\`\`\``,
      );
      print([OPENING, ...sections].join('\n\n'));
      return 0;
    }
    const found = CHARTS.find(({ name }) => name === wanted);
    if (!found) throw usageError(`There is no chart "${wanted}". The charts are coordinator and specialist.`);
    print(draw(found.machine));
    return 0;
  },
});
