// Words that could stand in a brief for any task. Inflections need no entry of their own.

/** Words of praise, effort, manner and courtesy. They say nothing about the subject. */
export const FILLER_WORDS = `
aaa abc ability able absolute accelerate accept acceptable acceptance accessible accomplish accordance
according accordingly accuracy accurate achieve ack acknowledge act actionable actual adapt additional
adequate adhere adipiscing adopt advance advice advise aforementioned agile agree ahead aim align alignment
allocate already alright always amazing ambiguity ambiguous amet angle anticipate anybody anyway anywhere
apparent applicable appreciate approach appropriate arise asap asdf aspect assign assignment assist
assistance assume assumption assurance assure attain attempt attend attention automatic autonomous autonomy
avoid aware away awesome bad bar basic basically baz bbb bear become begin behalf believe benefit best
better beyond bit blah blanks bold boss bother bottom breadth brevity brief brilliant bring busy capable
careful careless catalyze caution caveat certain challenge chance cheers circle circumstance clarification
clarify clarity clear clever closure coherent collaborate colleague comfortable commitment common
communicate compelling competence complete completion complex compliant complicated comply comprehensive
concern concise conclude concrete conduct confidence conform confusion consectetur consider consistent
consolidate constructive consult continue contradiction convenience convincing correct correctness courteous
crack craft creative credible crisp criteria criterion crucial customary deal dealt decent decisive dedicate
deem deep defer definite definitive delegate deliver deliverable demand demonstrate depth deserve desire
detail difficult dig diligence diligent direction discharge discretion disposal ditto dive dolor doubt duly
dummy duty earliest ease effective efficiency effort elaborate elegant elit enclosed encourage endeavor
engage enhance enjoy enough ensure entire escalate especially essence essential ethical everybody everyone
everywhere evident exact exceed excellence exceptional excuse exemplary exhaustive expect expectation
expedite expert expertise explicit explore extensive extent extra fabricate facilitate factual fair faithful
fantastic fashion favor feasible feel final finalise finalize fine finish fixme flawless flexible focus
follow foo foregoing forget forward framework friendly fruit fulfil fulfillment full fun fyi general generic
genuine get go goal goes going good got grab grasp great guarantee guidance guideline gut hallucination
handle handover happen happy hard harness hello help helpful hereby herein hey hi holistic honest hope
hypothesis idea ideal ideate immediate impact impactful impeccable implication importance impress impressive
improve improvement incoming incomplete industry initiative inquiry insight insightful intend intent
intention involve ipsum irrelevant iterate jargon job judgement judgment justify kind know knowledge
leadership lean lens lever leverage logical look loose lorem lowdown luck magic maintain manage manner
matter maximise maximize meaningful measurable mere met methodical methodology meticulous mind mindset
minimal minimise minimize mission mistake mitigate moment nail narrative natural nature neat necessary need
needful needle nice nobody notch nuance objective observe obstacle obvious ocean ok okay omission omit
ongoing opportunity optimal optimise optimize ordinary otherwise outcome outstanding overall overlook
overthink overview ownership pace particular peace perfect perfection perhaps perspective pertinent pls
polish positive possibility possible potential practical practice pragmatic precise precision prefer
preference presentable pretty principle prioritise priority pro proactive proceed productive professional
proof proper proud prove proven provide prudent purpose quality quick quite qux qwer qwerty rapid rather
rational readable readout realistic realization reasonable recap recognise recognize refer refine reflect
regard regardless regular relate relay relevant reliability reliable rely remediate remember requester
requestor require requirement resolve respect respond responsibility revisit right rigor rigorous rigour
robust routine rush said satisfaction satisfy scalable scratch scrutiny seamless seasoned see seek seem seen
senior sense sensible serious shortcut shot significant simple simplicity situation skill smart smooth
socialize solid solution solve somebody somehow somewhat soon sooner sorry spare special specialist specific
specified speedy spirit stab stakeholder stand standard stellar straight strategic strategy streamline
strict strive strong stuck stuff substance substantial subtask subtle succeed succeeded success successful
succinct suffice sufficient suit suitable super superb sure surpass surprise swamped sweat swift synergy
synthesis synthesize systematic tackle tailor taken tangible task tbd technique thank thing think thorough
thought thoughtful throughout thumbs ticket tidy todo took tradeoff transparency treat trick trouble true
trustworthy truth try turnaround typical ultimate unambiguous unbiased uncertain unchanged unclear
understand understood undertake undue unlock unnecessary unsure unturned uplift urgency urgent usable useful
usual utilise utilize utmost vague valuable various verbatim verbose vital want warrant way weigh well
whenever wherever whichever whoever whole willing wip wise wish work world worry worth wrap xyz ya yada zxcv`;

/** The verbs and nouns of any assignment. Honest briefs use them as much as lazy ones. */
export const TASK_WORDS = `
account across action activity add address adjust agent allow along alternative analyse analyst analyze
answer appear apply approval approve area argue around arrive artifact ask assess assessment attach audience
available back background ball base beat bias big blocker box break broad build built call came capability
carry case change check choice choose class clean client close collect come comment compile compose concept
conclusion condition confirm consist constraint contain content context convention coordinate copy core
corner corresponding course cover coverage create critical cross current cut data day deadline decide
decision default define delay describe description determine develop deviation different dimension direct
discuss document domain dot double draft draw drive due earlier early edge effect element end energy
establish evaluate evaluation evidence examination examine example execute execution exercise exist
experience explain explanation eye fact factor fall far fast feedback figure fill find first fit fix flag
form formal format found free fresh future game gap gather generate give given gone ground guess guide hand
handoff head hear heart high highest highlight hit hold identify implement inbox include indicate inform
information initial input inspect instead instruction integrity investigate issue item judge keep key known
land language last late later lead learn least leave left less level light likely limitation line list
little logic long longer loop lot low made main major make mark master match material max maximum mean
medium meet memo mention message method mile minor move multiple narrow near never new next norm normal note
notice notification notify obtain occur offer office often open opinion option organise organize original
outline output outside owner part pass past people perform person phase pick picture piece place plain plan
play plus point power prepare present prevail previous primary prior problem procedure process produce
product progress project promise prompt proposal propose push put question queue raise rate reach read
reader real reason receive recipient recommend redo reference remain reply report represent request research
resolution resource respective response rest result return review reviewer role room run sample say scenario
scope second select send sender sent separate serve set share short show side sign skip small sort sound
source speed spend stage start state statement status stay step still stone stop strength structure study
subject submission submit suggest suggestion summarise summarize summary supply support surface system take
takeaway team tell time timeframe today together tone tool top topic touch toward track tried trust turn
twice two underlying update use used user using valid validate value verdict verifiable verification verify
view wait welcome word worker write writeup written wrong wrote yes zero`;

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
adecuado bien buen calidad claro completa completada correcta correcto cuidado cuidadosamente exito gracias
informe mejor posible requisitos respuesta resultado siguiente solicitud tarea trabajo haz realiza cumple
bon bonne clair demande exigences faire faites merci mieux qualite rapport reponse resultat soigneusement
succes suivante tache terminee travail veuillez anforderungen antwort aufgabe bearbeiten bericht bitte danke
erfolgreich erfullt ergebnis erledige erledigen erledigt folgende gut hoher korrekt qualitat richtig
sorgfaltig vollstandig bom qualidade relatorio resposta seguinte sucesso tarefa trabalho compito risultato
risposta seguente выполните выполнена задача задачу качественно ответ отчет пожалуйста результат следующую
успешно хорошо final finale melhor isso hazte necessaire abgeschlossen terminado concluido peticion ca toi
alles bestes darum dein dich esto tu todo tudo questa questo fait fatto bene lavoro richiesta clara resuelto
favore traiter можно сделано правильно этим`;

/** The commonest filler of Japanese, Chinese and Korean. */
export const UNSPACED_FILLER_WORDS = `
タスク チケット レポート ベスト お願い 以下 下記 上記 次の 対応 完了 作業 依頼 適切 適宜 正確 正しく
正しい 正常 品質 高い 結果 回答 報告書 最終的 最善 丁寧 慎重 迅速 要件 満た 成果物 確認 実行 実施 処理
解決 問題 必要 十分 判断 内容 調査 成功 特に 尽く 请 任务 完成 下面 处理 工作 认真 仔细 尽快 尽力
确保 正确 准确 高质量 结果 答案 报告 最终 要求 满足 符合 需求 问题 解决 顺利 这个 一个 一份 进行 提供
谢谢 麻烦 一下 妥善 及时 다음 작업 완료 처리 결과 답변 보고서 정확 최선 품질 요청 주세요 합니다 성공적 최종`;
