// Words that could stand in a brief for any task. Inflections need no entry of their own.

/** Words of praise, effort, manner and courtesy. They say nothing about the subject. */
export const FILLER_WORDS = `
aaa abc ability able absolute accelerate accept acceptable acceptance accessible accomplish accordance
according accordingly accuracy accurate achieve ack acknowledge act actionable actual additional adequate
adhere adipiscing adopt advance advice advise aforementioned agree ahead aim align allocate already alright
always ambiguity ambiguous amet angle anticipate applicable appreciate approach appropriate asap asdf aspect
assign assignment assist assistance assume assumption assurance assure attain attempt attend attention
automatic autonomous autonomy avoid away bar basic baz bbb become begin believe best better beyond bit blah
blanks bold boss bottom breadth brevity brief bring busy capable careful catalyze caution caveat certain
challenge chance circle circumstance clarification clarify clarity clear closure coherent colleague
comfortable commitment common communicate compelling competence complete completion complex compliant comply
comprehensive concern concise conclude concrete conduct confidence conform consectetur consider consistent
consolidate consult continue contradiction convenience correct correctness courteous crack craft credible
crisp criteria criterion crucial customary deal dealt decent decisive deem deep defer definite definitive
delegate deliver deliverable demand demonstrate depth deserve desire detail difficult dig diligence diligent
discharge discretion disposal ditto dive dolor doubt duly dummy duty earliest ease effective efficiency effort
elegant elit enclosed engage enhance enough ensure entire escalate especially essence essential ethical
everybody everyone evident exact exceed excellence exceptional excuse exemplary exhaustive expect expectation
expedite expert expertise explicit explore extensive extra fabricate factual fair faithful fashion favor
feasible feel final finalise finalize fine finish fixme flawless flexible focus follow foo foregoing forward
framework friendly fruit fulfil fulfillment full fun fyi general generic get go goal goes going good got grab
grasp great guidance guideline gut hallucination handle handover happen happy hard harness hello help helpful
hereby herein hey hi holistic honest hypothesis ideal ideate immediate impact impactful impeccable implication
importance impress impressive improve improvement incoming incomplete industry initiative inquiry insight
insightful intend intent ipsum irrelevant iterate job judgement judgment justify kind know knowledge
leadership lean lens lever leverage logical look loose lorem lowdown maintain manage manner matter maximize
meaningful measurable met methodical methodology meticulous mind mindset minimal minimise mission mistake
mitigate nail narrative natural neat necessary need needful needle nice nobody nuance objective observe
obstacle ocean ok okay omission omit optimal optimise optimize ordinary outcome outstanding overall overthink
overview ownership pace particular peace perfect perfection perspective pertinent pls polish positive possible
potential practical practice pragmatic precise precision prefer preference presentable pretty principle
prioritise priority proactive proceed productive professional proof proper proud proven provide purpose
quality quick qux qwer qwerty rather rational readable readout realistic realization reasonable recap refer
refine reflect regard regular relay relevant reliability reliable rely remediate requester require requirement
resolve respect respond responsibility revisit right rigor rigorous rigour robust routine rush said
satisfaction satisfy scalable scratch scrutiny seamless see seek seem seen senior sense sensible shortcut shot
significant simple situation skill smooth socialize solid solution solve somebody soon sooner sorry spare
special specialist specific specified speedy spirit stab stakeholder stand standard stellar straight strategic
strategy strict strive stuck stuff substance substantial subtask succeed succeeded success successful succinct
sufficient suit suitable sure surpass surprise swamped sweat swift synthesis synthesize systematic tackle
tailor taken tangible task tbd technique thank thing think thorough thought thoughtful throughout thumbs
ticket tidy todo tradeoff transparency treat trick true trustworthy try turnaround unambiguous unbiased
uncertain unchanged unclear understand understood undertake undue unlock unnecessary unturned uplift urgent
usable useful usual utilize utmost valuable verbatim want warrant way weigh well wherever whichever whole
willing wip wise wish work world worry worth wrap xyz ya yada zxcv`;

/** The verbs and nouns of any assignment. Honest briefs use them as much as lazy ones. */
export const TASK_WORDS = `
account across action activity add address adjust agent allow along alternative analyse analyst analyze answer
appear apply approval approve area argue arrive artifact ask assess assessment attach audience available back
background ball base beat bias big blocker box break broad build built call came capability carry case change
check choice choose class clean client close collect come comment compile compose conclusion condition confirm
constraint contain content context convention coordinate copy core corner corresponding course cover coverage
create critical cross current cut data day deadline decide decision default define delay describe description
determine develop deviation different dimension direct discuss document domain double draft draw drive due
earlier early edge effect end establish evaluate evaluation evidence examination examine example execute
execution exercise exist experience explain explanation fact factor fall fast feedback figure fill find first
fit fix flag form formal format found free game gather generate give given gone guess guide hand handoff head
hear high highest highlight hit hold identify implement inbox include indicate inform information initial
input inspect instead instruction integrity investigate issue item keep key known land language last late
later lead learn least leave left less level likely limitation line list little logic long longer loop low
made main make mark master match material maximum mean medium meet memo mention message method mile move
multiple narrow near never new next normal note notice notification notify obtain occur offer office often
open opinion option organise organize original outline output outside owner part pass past people perform
person phase pick picture piece place plain plan plus point prepare present prevail previous primary prior
problem procedure process produce product progress project promise prompt proposal propose put question raise
rate reach read reader real reason receive recommend redo reference remain reply report represent request
research resolution resource response rest result return review reviewer role run sample say scope second
select send sender sent separate serve set share short show side sign skip small sort sound source speed stage
start state statement status stay step still stone stop strength structure study subject submission submit
suggest suggestion summarise summarize summary supply support surface system take takeaway team tell time
timeframe today together tone tool top topic toward track tried trust turn twice two underlying update use
used user using valid validate value verdict verifiable verification verify view wait welcome word worker
write writeup written wrong wrote yes zero`;

/** Words that point at the reader, or at a subject that is never named. */
export const POINTING_WORDS = `
anyone anything everything i it just me nothing our please something this very we whatever you your
yours yourself`;

/** The commonest stop words of Spanish, French, German, Portuguese, Italian and Russian. */
export const FOREIGN_STOP_WORDS = `
al como con cual de del el ella en es esta este esto la las lo los mas para por que se ser sin su sus todos
una uno au aux avec ce ces cette dans des doit du est et etre il le les ne nous ou pas plait pour qui sont sur
tous tout un une votre vous auf aus bei das dem den der die diese ein eine einen fur ist mit muss nicht oder
sich sie sind und von werden wird zu zum ao com da dos em nao os seu sua um uma che di della gli sono в во и
из к как на не по с что это для все`;

/** The commonest filler of the same languages. */
export const FOREIGN_FILLER_WORDS = `
adecuado bien buen calidad claro completa correcta correcto cuidado cuidadosamente exito gracias informe mejor
posible requisitos respuesta resultado siguiente solicitud tarea trabajo haz realiza cumple bon bonne clair
demande exigences faire merci mieux qualite rapport reponse resultat soigneusement succes suivante tache
terminee travail veuillez anforderungen antwort aufgabe bearbeiten bericht bitte danke erfolgreich erfullt
ergebnis erledige erledigen erledigt folgende gut hoher korrekt qualitat richtig sorgfaltig vollstandig bom
qualidade relatorio resposta seguinte sucesso tarefa trabalho compito risultato risposta seguente выполните
выполнена задача задачу качественно ответ отчет пожалуйста результат следующую успешно хорошо final melhor
isso hazte necessaire abgeschlossen terminado concluido peticion ca toi alles darum dein dich esto tu todo
tudo questa questo fait fatto bene lavoro richiesta clara resuelto traiter можно сделано правильно этим`;

/** The commonest filler of Japanese, Chinese and Korean. */
export const UNSPACED_FILLER_WORDS = `
タスク チケット レポート ベスト お願い 以下 下記 上記 次の 対応 完了 作業 依頼 適切 適宜 正確 正しく
正しい 正常 品質 高い 結果 回答 報告書 最終的 最善 丁寧 慎重 迅速 要件 満た 成果物 確認 実行 実施 処理
解決 問題 必要 十分 判断 内容 調査 成功 特に 尽く 请 任务 完成 下面 处理 工作 认真 仔细 尽快 尽力
确保 正确 准确 高质量 结果 答案 报告 最终 要求 满足 符合 需求 问题 解决 顺利 这个 一个 一份 进行 提供
谢谢 麻烦 看一下 做好 妥善 及时 다음 작업 완료 처리 결과 답변 보고서 정확 최선 품질 요청 주세요 합니다 성공적 최종`;
