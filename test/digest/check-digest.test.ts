import { describe, expect, test } from 'vitest';
import { checkDigest } from '../../src/digest/check-digest.js';
import { digestToText } from '../../src/digest/digest.js';

const TICKET =
  'Customers in Canada are charged twice when the payment gateway times out during checkout. Refund them before Friday and stop it from happening again.';
const JAPANESE = 'ログイン画面でパスワードを入力するとエラーになる問題を修正してください';

const brief = (problemStatement, criteria, deliverable, rest = {}) => ({
  problemStatement,
  acceptanceCriteria: [criteria].flat(),
  recalledContext: '',
  decisions: [],
  handoff: { to: 'worker', deliverable },
  ...rest,
});
const everywhere = (text) => brief(text, text, text);

const good = brief(
  'The retry in charge.ts sends no idempotency key, so Stripe books a second charge after a 504.',
  ['A replayed request creates one charge', 'Duplicates since March are listed by invoice'],
  'A patch and a CSV of invoices',
  { decisions: ['Derive the key from the cart id'] },
);

const faults = (digest, ticket = TICKET) =>
  checkDigest(digest, { ticket }).rejections.map(({ code, path }) => `${code} ${path}`);
const codes = (digest, ticket = TICKET) => [
  ...new Set(checkDigest(digest, { ticket }).rejections.map(({ code }) => code)),
];

describe('an honest digest', () => {
  test('passes without the thin mark', () => {
    const verdict = checkDigest(good, { ticket: TICKET });
    expect(verdict).toMatchObject({ accepted: true, rejections: [], thin: false });
    expect(verdict.substance).toBeGreaterThan(0.5);
    expect(verdict.substance).toBeLessThanOrEqual(1);
  });

  test.each([
    ['Can 4.2 ship today?', 'Find schema changes that lose data', 'Each has a file and line', 'A list'],
    ['Fix login', 'Sessions expire early: the cookie has no max age', 'A session lasts an hour', 'A patch'],
    ['Fix login', 'Add a regression test for the login bug', 'It fails without the fix', 'A test'],
    ['go', 'Review the diff for missing tests', 'Each changed file is listed', 'A report'],
    ['review', 'Review the change for security problems', 'Every finding has evidence', 'A list of findings'],
    ['go', 'Check report_summary and results.md', 'Both are read', 'An answer'],
    ['Help the customer', 'Draft a polite reply that explains the delay', 'Under 100 words', 'Email draft'],
    ['Review the design', 'Find performance problems in the design', 'Each has a suggested fix', 'Notes'],
    ['Audit', 'Please take a careful look at the payroll figures', 'They add up', 'Your findings'],
    ['Fix the login bug', 'Fix the login bug', 'Uppercase emails are accepted', 'A patch'],
    ['go', 'Rename foo to bar in the parser', 'No use of foo remains', 'test'],
    ['go', 'Lorem ipsum is still in the footer', '<img> tags have alt text', '[file, line]'],
    ['go', 'Deploy to staging', ['Health check is green', 'The answer is clear and accurate'], 'URL'],
    ['go', 'Check the logs for errors', 'Done', 'Result'],
    [TICKET, `Check the database for records about: ${TICKET}`, 'Rows are listed', 'Rows'],
    ['', 'Pick a vegetarian recipe for four', 'Ready in 30 minutes', 'A recipe'],
    ['ログインを直して', 'セッションの有効期限を調べる', '原因の行を示す', '修正案'],
    ['修复登录问题', '检查会话过期时间的配置', '指出出错的文件', '补丁'],
    ['Fix login', 'Revisar la caducidad de la cookie de sesión', 'Se indica la línea', 'Un parche'],
    [TICKET, '決済の再試行に冪等キーを付ける', '二重請求が起きない', '修正パッチ'],
    [JAPANESE, 'Find why the password hash is rejected', 'The faulty line is named', 'A patch'],
  ])('passes however short: %s, %s', (ticket, problem, criterion, deliverable) => {
    expect(faults(brief(problem, criterion, deliverable), ticket)).toEqual([]);
  });

  test('that adds little is thin', () => {
    const verdict = checkDigest(brief('Review the code', 'Issues are listed', 'A review'), { ticket: 'go' });
    expect(verdict).toMatchObject({ accepted: true, thin: true });
    expect(verdict.substance).toBeLessThan(0.3);
  });

  test('may restate the ticket in one field and quote its criteria', () => {
    const digest = brief(TICKET, ['Refund them before Friday', 'stop it from happening again'], 'A report', {
      decisions: ['Give each payment an idempotency key', 'Find duplicates in the Stripe export by cart id'],
    });
    expect(checkDigest(digest, { ticket: TICKET })).toMatchObject({ accepted: true, thin: false });
  });

  test('is not undone by some boilerplate', () => {
    const digest = {
      ...good,
      acceptanceCriteria: ['The task is completed successfully'],
      decisions: ['N/A'],
    };
    expect(faults(digest)).toEqual([]);
  });

  test('with a specific problem passes though all else is boilerplate', () => {
    const digest = brief(
      'Check the migrations for dropped columns',
      'Completed successfully',
      'Your best work',
      {
        decisions: ['Use your best judgment'],
      },
    );
    expect(faults(digest)).toEqual([]);
  });

  test('passes beside a huge ticket that holds each of its words somewhere', () => {
    const ticket = `${digestToText(good).split(/\W+/).join(' lorem ')} lorem\n`.repeat(2_000);
    expect(faults(good, ticket)).toEqual([]);
    expect(codes(everywhere(ticket.slice(5_003, 5_400)), ticket)).toEqual(['echo']);
  });
});

describe('a digest that picks one part of its ticket', () => {
  const TRIP = 'Book a flight to Oslo, find a hotel near the harbour and reserve a car';

  test.each([
    [TRIP, 'Book a flight to Oslo', 'The flight is booked', 'A flight'],
    [TRIP, 'Find a hotel near the harbour', 'The result is accurate', 'The hotel'],
    [TRIP, 'Reserve a car.', 'A price is given', 'A list'],
    [
      'Rank Redis, Valkey and Memcached by speed',
      'Find the speed of Valkey',
      'A source is given',
      'Valkey speed',
    ],
    ['Where is my parcel 4410?', 'Look up parcel 4410', 'A location is returned', 'Parcel status'],
  ])('passes: %s, %s', (ticket, problem, criterion, deliverable) => {
    expect(faults(brief(problem, criterion, deliverable), ticket)).toEqual([]);
  });

  test.each([
    [
      'stops in the middle of a clause',
      'Book a flight to Oslo, find a hotel near',
      'The hotel is found',
      'A hotel',
    ],
    ['has the ticket for criteria', 'Book a flight to Oslo', 'find a hotel', 'a flight'],
    ['has filler for criteria', 'Book a flight to Oslo', 'The task is completed', 'The result'],
    ['asks for nothing in particular', 'Book a flight to Oslo', 'It is done', 'An answer'],
    ['leaves nothing out', TRIP, 'The flight is booked', 'A flight'],
  ])('is an echo if it %s', (_, problem, criterion, deliverable) => {
    expect(codes(brief(problem, criterion, deliverable), TRIP)).toEqual(['echo']);
  });
});

describe('a digest that reports its ticket', () => {
  const ticket = 'The invoice export crashes when a customer name has an emoji';
  const retold = [
    'The user reports that the invoice export breaks for names with an emoji',
    'The invoice export breaks for names with an emoji. The customer wants it fixed.',
  ];

  test.each(retold)('is an echo if its criteria are generic: %s', (problem) => {
    const digest = brief(problem, 'The issue is resolved', 'A diagnosis');
    expect(faults(digest, ticket)).toEqual(['echo problemStatement']);
  });

  test.each(retold)('passes with one specific criterion or decision: %s', (problem) => {
    expect(
      faults(brief(problem, ['The issue is resolved', 'The PDF keeps each emoji'], 'A fix'), ticket),
    ).toEqual([]);
    const decided = brief(problem, 'The issue is resolved', 'A fix', {
      decisions: ['Switch the column to utf8mb4'],
    });
    expect(faults(decided, ticket)).toEqual([]);
  });

  test.each([
    'The user reports that the invoice export crashes. Reproduce the crash locally on staging.',
    'Collect ten customer names with an emoji and run the invoice export on each of them',
  ])('passes with generic criteria if it says what to do: %s', (problem) => {
    expect(faults(brief(problem, 'The result is correct', 'A report'), ticket)).toEqual([]);
  });

  test.each([
    [
      'Refund my order and close my account',
      'The customer wants a refund for their last order.',
      'The refund id is correct',
    ],
    ['My invoice is wrong', 'The customer says the invoice total is wrong.', 'The correct total is stated'],
    ['Order 9 arrived broken', 'The customer needs a replacement for order 9.', 'The right item is shipped'],
    [
      'Refund order 771 and close my account',
      'The customer wants account closure; refund is handled elsewhere.',
      'The account is closed properly',
    ],
  ])('passes if it names something of its own beside a generic word: %s', (asked, problem, criterion) => {
    expect(faults(brief(problem, criterion, 'A reply'), asked)).toEqual([]);
  });

  test('is an echo if its criterion only names the customer', () => {
    const digest = brief('The customer wants the parcel tracked', 'The customer is satisfied', 'A reply');
    expect(faults(digest, 'Track my parcel')).toEqual(['echo problemStatement']);
  });

  test('passes if it fills in what the ticket leaves to the conversation', () => {
    const digest = brief(
      'The customer wants a refund for the blue jacket of 3 May',
      'It is correct',
      'A reply',
    );
    expect(faults(digest, 'Refund that one too')).toEqual([]);
  });
});

describe('the ticket again is an echo', () => {
  const words = TICKET.split(' ');
  const fullWidth = TICKET.replace(/[!-~]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0));

  test.each([
    ['copied', everywhere(TICKET)],
    ['in capitals', everywhere(TICKET.toUpperCase())],
    ['with other punctuation', everywhere(words.join('... '))],
    ['with zero-width characters', everywhere([...TICKET].join('\u200b'))],
    ['in full-width letters', everywhere(fullWidth)],
    ['with accents', everywhere(TICKET.replaceAll('e', 'é'))],
    ['cut', everywhere(words.slice(0, 6).join(' '))],
    ['reordered', everywhere(words.toReversed().join(' '))],
    ['with other inflections', everywhere('Customer charges twice, payments gateways timed out, refunding')],
    ['with a word added', everywhere(`${TICKET} Tuesday.`)],
    [
      'spread over labelled fields',
      brief(
        'Goal: customers in Canada are charged twice',
        'Check: the payment gateway',
        'Output: refund them',
      ),
    ],
    [
      'padded with filler',
      brief(`Kindly handle this with care: ${TICKET}`, 'The outcome is flawless', 'A polished answer', {
        decisions: ['Leave no stone unturned'],
      }),
    ],
    [
      'woven into filler',
      brief('Investigate the payment gateway', 'The checkout is checked properly', 'A report on the refund'),
    ],
  ])('%s', (_, digest) => {
    expect(faults(digest)).toEqual(['echo problemStatement']);
  });

  test.each([TICKET, JAPANESE])('spread over the fields by cuts in mid-word: %s', (ticket) => {
    const third = Math.floor(ticket.length / 3);
    for (let cut = third - 4; cut < third + 4; cut++) {
      const digest = brief(ticket.slice(0, cut), ticket.slice(cut, 2 * cut), ticket.slice(2 * cut));
      expect(codes(digest, ticket)).toEqual(['echo']);
    }
  });

  test.each([
    ['go', everywhere('Go!')],
    ['do it', everywhere('do it')],
    ['Fix login', brief('Please fix the login issue', 'Login works correctly', 'The fixed login')],
    [JAPANESE, everywhere(JAPANESE)],
    [JAPANESE, everywhere(JAPANESE.slice(18) + JAPANESE.slice(0, 18))],
    [
      JAPANESE,
      brief(`以下のタスクを完了してください：${JAPANESE}`, 'タスクが正常に完了していること', '最終的な回答'),
    ],
    ['修复登录问题', brief('请认真完成以下任务：修复登录问题', '结果准确', '一份报告')],
    [
      'Fix login',
      brief('Completa la siguiente tarea: fix login', 'El resultado es correcto', 'La respuesta'),
    ],
  ])('whatever its length or script: %s', (ticket, digest) => {
    expect(codes(digest, ticket)).toEqual(['echo']);
  });

  test('when a nested team forwards the digest that it was given', () => {
    const ticket = digestToText(good);
    expect(codes(good, ticket)).toEqual(['echo']);
    expect(codes(brief(ticket, good.acceptanceCriteria, good.handoff.deliverable), ticket)).toEqual(['echo']);
    const own = brief(
      'Search the ledger for equal amounts a minute apart',
      'Each pair has both ids',
      'A table',
    );
    expect(codes(own, ticket)).toEqual([]);
  });

  test('whatever the handoff names', () => {
    const handoff = {
      to: 'stripe-ledger',
      id: 'audit-march-invoices',
      inputs: ['nginx.log'],
      deliverable: TICKET,
    };
    expect(codes({ ...everywhere(TICKET), handoff })).toEqual(['echo']);
  });
});

describe('placeholders and filler are empty', () => {
  test('a lazy brief is refused by field, with advice', () => {
    const { accepted, thin, rejections } = checkDigest(brief('look into it', 'N/A', 'Findings'), {
      ticket: TICKET,
    });
    expect({ accepted, thin }).toEqual({ accepted: false, thin: false });
    expect(rejections).toEqual([
      {
        code: 'empty',
        path: 'problemStatement',
        message: expect.stringContaining('Say what this specialist'),
      },
      { code: 'empty', path: 'acceptanceCriteria', message: expect.stringContaining('placeholder. Give') },
      { code: 'empty', path: 'handoff.deliverable', message: expect.stringContaining('what must come back') },
    ]);
  });

  test('good fields do not make up for a hollow one', () => {
    expect(faults({ ...good, problemStatement: 'look into it' })).toEqual(['empty problemStatement']);
    expect(faults({ ...good, handoff: { to: 'worker', deliverable: 'TBD' } })).toEqual([
      'empty handoff.deliverable',
    ]);
  });

  test.each(['', ' \n', '\u200b', '...', 'N/A', 'ｎ／ａ', 'None.', '<todo>', '[object Object]', '特になし'])(
    '%j is no criterion',
    (criterion) => {
      expect(faults({ ...good, acceptanceCriteria: [criterion] })).toEqual(['empty acceptanceCriteria']);
    },
  );

  test.each([
    ['Do the task well', 'It is done', 'The result'],
    ['Handle this with the utmost panache', 'The outcome is splendid and beyond cavil', 'Your finest work'],
    ['Proceed assiduously and unflaggingly', 'Thoroughness is evident', 'A suitable answer'],
    ['最善を尽くして丁寧に対応してください', '高い品質であること', '結果の報告'],
  ])('filler is refused, with words that no list has too: %s', (problem, criterion, deliverable) => {
    expect(codes(brief(problem, criterion, deliverable))).toEqual(['empty']);
  });

  test.each([
    ['<insert problem here>'],
    ['[Describe the problem]'],
    ['{{ problem_statement }}'],
    ['Problem statement goes here'],
    ['Your text here'],
    ['Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor'],
    ['foo bar'],
    ['Testing 123'],
  ])('the unfilled slot or dummy text %j is no problem statement', (problemStatement) => {
    expect(faults({ ...good, problemStatement })).toEqual(['empty problemStatement']);
  });

  test.each([
    ['test', 'test', 'test'],
    ['banana', 'Banana', 'bananas'],
    ['foo', 'bar', 'baz'],
    ['asdf', 'qwer', 'zxcv'],
  ])('dummy words are no digest: %s, %s, %s', (problem, criterion, deliverable) => {
    expect(codes(brief(problem, criterion, deliverable))).toEqual(['empty']);
  });

  test('saying a thing again adds no substance', () => {
    const again = { ...good, recalledContext: good.problemStatement };
    const substanceOf = (digest) => checkDigest(digest, { ticket: 'go' }).substance;
    expect(substanceOf(again)).toBeCloseTo(substanceOf(good), 1);
  });
});

describe('a digest without the shape is malformed', () => {
  test.each([['prose'], [null], [[]], [{ ...good, acceptanceCriteria: [] }]])('%j', (digest) => {
    expect(checkDigest(digest, { ticket: TICKET })).toMatchObject({ accepted: false, substance: 0 });
    expect(codes(digest)).toEqual(['malformed']);
  });

  test('the rejection names the field', () => {
    expect(faults({ ...good, problemStatement: { text: 'Refund' } })).toEqual(['malformed problemStatement']);
  });

  test('the size limit is named', () => {
    const { rejections } = checkDigest(
      { ...good, recalledContext: 'log '.repeat(5_000) },
      { ticket: TICKET },
    );
    expect(rejections).toEqual([{ code: 'malformed', message: expect.stringContaining('16 kB') }]);
  });
});

test('a missing ticket is the mistake of the caller', () => {
  expect(() => checkDigest(good, {})).toThrow(expect.objectContaining({ code: 'invalid-options' }));
});

test.each(['One sentence for the customer', 'A JSON object'])(
  'a forwarded ticket is an echo, though its deliverable is "%s"',
  (deliverable) => {
    const ticket = 'I paid twice for order 1142';
    const digest = {
      problemStatement: ticket,
      acceptanceCriteria: [ticket],
      recalledContext: '',
      decisions: [],
      handoff: { to: 'billing', deliverable },
    };
    expect(checkDigest(digest, { ticket }).rejections).toMatchObject([{ code: 'echo' }]);
  },
);
