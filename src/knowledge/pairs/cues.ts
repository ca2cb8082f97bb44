// Words by which a statement shows that something changed, is only planned, or comes on top of what was there.
// Each line is one language or a family. A `*` stands for any ending.

function cue(spaced: string, unspaced: string): (text: string) => boolean {
  let pattern: RegExp | undefined;
  const choices = (list: string): string =>
    list.trim().split(/\s+/).join("|").replaceAll("_", " ").replaceAll("*", "\\p{L}*");
  return (text) => {
    pattern ??= new RegExp(`(?<![\\p{L}\\p{N}])(?:${choices(spaced)})(?![\\p{L}\\p{N}])|${choices(unspaced)}`, "u");
    return pattern.test(text.normalize("NFC").toLowerCase().replaceAll("’", "'"));
  };
}

/** It says that things are otherwise than they were. */
export const saysChange = cue(
  `now nowadays these_days no_longer no_more any_?more instead again henceforth as_of from_now_on going_forward used_to
  formerly previously moved relocated switched changed replaced swapped migrated migration upgraded downgraded updated
  renamed rewritten rewrote ported converted raised lowered increased decreased reduced bumped cut went_(?:up|down) rose
  extended shortened postponed rescheduled pushed_back brought_forward stopped quit left resigned retired dropped removed
  deleted cancell?ed ended closed shut_down discontinued deprecated decommissioned disabled abandoned reverted sold traded
  g[ai]ven?_up t(?:ook|aken|akes)_over handed became promoted transferred divorced broke_up split_up died passed_away gone
  jetzt nun inzwischen mittlerweile neuerdings nicht_mehr kein*_\\S+_mehr statt stattdessen ab_sofort wieder gewechselt
  umgezogen gezogen umgestellt umgestiegen ersetzt abgelöst geändert erhöht gesenkt verschoben verlegt aufgehört
  aufgegeben gekündigt abgeschafft abgeschaltet eingestellt entfernt verkauft übernommen verlassen migriert getrennt
  ahora ya_no actualmente en_(?:vez|lugar)_de mud[óéo]* cambi[óé] cambiad* cambiaron cambiamos dej[óé] dejad* dejaron
  reemplaz* sustitu* migr[óéo]* migrad* migramos subió bajó aument[óo]* redujo cancel[óéo]* cancelad* vendió pasó_a
  agora não_\\S+_mais já_não em_vez_de troc[oa]* deixou parou substitu* passou_a saiu vendeu reduziu
  maintenant désormais dorénavant ne_\\S+_plus n'\\S+_plus au_lieu déménagé* changé* remplacé* migré* arrêté* quitté*
  passée?s?_(?:à|de|au|sur) augmenté* baissé* réduit* annulé* résilié* supprimé* vendu* abandonné* repris démissionné
  ora adesso ormai non_\\S+_più invece trasferit* cambiat* sostituit* smesso lasciat* passat[oaie]_a* aumentat* ridott* vendut*
  nu voortaan inmiddels tegenwoordig niet_meer in_plaats_van verhuisd overgestapt vervangen gestopt opgezegd verhoogd verlaagd
  numera inte_längre ikke_lenger ikke_længere istället flytta[dt]* bytt* slutat slutade
  teraz obecnie już_nie zamiast przeprowadzi* zmieni* przesta* zastąpi* przeszł* przeszedł rzucił* zrezygnowa* nyní už_ne*
  теперь сейчас больше_не уже_не вместо переех* переш[её]?л* смени* замени* измени* поменя* броси* переста* уволи* отмени*
  повыси* повышен* снизи* снижен* увеличи* перенес* прода[лн]* тепер більше_не замість переїха* зміни* перейш*
  artık şimdi yerine taşındı* değişti* geçti* geçildi bıraktı* ayrıldı* iptal sekarang kini tidak_lagi pindah* *ganti berhenti beralih
  bây_giờ hiện_nay không_còn chuyển đổi thay_vì đã_bỏ الآن لم_[يت]عد بدلا* انتقل* توقف* ترك* استبدل* أصبح* עכשיו כבר_לא במקום עברה?
  अब बदल\\p{M}* छोड़ बजाय`,
  `现在 現在 如今 目前 不再 改[为為成用到在] [换換][成了到] 更[换換] 搬[到去进進了家] 迁移 遷移 升[级級] 降[到至为] [涨漲] 提高 [调調][整到] 取消
  停[止用了] 戒 [辞辭][职職] [离離][职職开開婚] 跳槽 [转轉][到为] 替[换換代] 取代 接[手替] [卖賣][了掉] 推[迟遲] 分手 下[线線]
  今は 今後 変更 変え 変わ 引っ?越 移行 移転 乗り換え 切り替え 置き換え やめ 辞め 転職 退職 廃止 解約 中止 値上 になった になりました 代わりに
  이제 지금은 더_이상 대신 이사 변경 바[꿨꾸뀌] 옮[겼기] 그만 끊었 이직 퇴사 전환 교체 취소 ตอนนี้ ย้าย เปลี่ยน เลิก`,
);

/** It says that a task is done, or a fault mended. */
export const saysDone = cue(
  `fixed resolved solved repaired mended patched done finished completed implemented added shipped merged released landed
  wrote written submitted filed sent paid settled renewed approved passed received arrived got bought booked signed recovered
  behoben gelöst repariert erledigt abgeschlossen fertig eingereicht abgegeben bezahlt erhalten bekommen
  arregl* resuelt* resolvi* solucion* corregi* corrigi* termin[óéao]* complet[óéa]* conclu* pag[óo]* pagad* entreg[óoa]* consert*
  corrigé* résolu* réparé* terminé* payé* reçu* obtenu* risolt* riparat* finit* pagat* opgelost afgerond betaald klaar
  naprawi* ukończ* zapłaci* исправ* почини* решен* заверш* законч* оплати* получи* сдал* виправ* düzeltildi tamamla* ödedi
  selesai diperbaiki sudah xong đã_sửa تم أنهى`,
  "已 修[复復好] 解[决決] 完成 [办辦]好 拿到 [还還]清 修正 済 完了 直し 終わ 수정 해결 완료 끝[냈났] เสร็จ",
);

/** It is a plan, a task or a fault: something that is meant to lapse. */
export const saysPlan = cue(
  `todo to-do fixme bug broken flaky fails failing blocked pending waiting overdue owes plans? planning planned intends? wants?_to
  hopes?_to needs?_(?:to|an?) ha(?:s|ve)_to should going_to considering thinking_(?:of|about) looking_for saving_(?:for|up) not_yet
  muss müssen will möchte plant geplant vorhaben noch_nicht sucht fehler kaputt wartet
  pendiente pendente tiene_que tem_que debe necesita precisa planea planeja quiere quer pretende todavía_no aún_no ainda_não
  doit prévoit prévu* veut envisage à_faire pas_encore en_attente deve vuole da_fare non_ancora moet wil van_plan nog_niet
  musi planuje chce trzeba нужно надо долж* планиру* хочет собирается ещ[её]_не треба планує gerek* planlıyor istiyor
  harus perlu berencana belum cần dự_định chưa يجب يخطط تخطط צריך`,
  "待[办辦] [计計][划劃] 打算 [准準][备備] 需要 想要 [还還][没沒] 尚未 予定 つもり 必要 まだ 未対応 バグ 예정 계획 해야 아직 버그 ต้อง วางแผน",
);

/** It comes on top of something that stays. */
export const saysAlso = cue(
  `also too as_well additionally in_addition another second besides on_the_side auch außerdem zusätzlich nebenbei zweite* weitere*
  también además otr[oa] também além aussi également en_plus anche inoltre ook daarnaast också også też także również
  также тоже ещ[её]_од* також ayrıca juga cũng أيضا* גם भी`,
  "也 [还還](?![没沒贷貸清款]) 另外 此外 兼[职職] 同[时時] にも もう一 さらに 또한 추가로",
);

/** A relation of which one usually has one at a time. */
export const takesOne = cue(
  `works?_(?:at|for) employ* reports?_to manag* boss ceo lead led head* owned lives? resides? based located hosted deployed runs_on
  married spouse wife husband partner dating drives assigned status version attends studies_at
  arbeitet wohnt lebt verheiratet trabaja trabalha vive mora casad[oa] travaille habite mariée? lavora abita werkt woont
  pracuje mieszka работает жив[её]т çalış* bekerja tinggal`,
  "就[职職] 任[职職] 工作 住 [汇匯][报報] 配偶 勤務 所属 上司 근무 거주",
);

/** It names one of several that someone or something may well have at once. */
export const takesMany = cue(
  `speaks knows likes loves enjoys dislikes hates plays visited read reads watched met attended supports includes contains
  allergic interested collects friends? spricht kennt mag liebt spielt allergisch besucht habla fala conoce conhece gusta gosta
  toca juega alérgic* parle connaît aime joue allergique parla conosce piace suona allergic* spreekt houdt_van mówi lubi
  говорит знает любит играет аллерги* konuş* sev[ei]* suka`,
  "喜[欢歡] [会會][说說] [过過]敏 去[过過] [读讀] 好き 話せ アレルギー 좋아 알레르기",
);

/** A relation in which usually one at a time stands to the other end, so that it can pass from hand to hand. */
export const hasOneHolder = cue(
  `owns? owner maintain* leads? manag* runs heads? chairs? directs? ceo cto responsible in_charge on_call assigned captain
  leitet besitzt betreut verantwort* dirige lidera gestiona gerencia mantiene gère responsab* leidt beheert
  kieruje руководит возглавляет владеет отвечает yönet* memimpin`,
  "[负負][责責] 主管 管理 [维維][护護] [领領][导導] 担当 담당 관리",
);

/** It rules something out, so that a task can go wrong for want of it. */
export const saysLimit = cue(
  `allerg* intoleran* c(?:o)?eliac vegan vegetarian diabet* asthma can't cannot never must only avoid* doesn't don't won't not no
  without forbid* hates afraid frightened scared terrified at_(?:most|least) minimum maximum limit* capped requires
  nie nicht kein* nur darf muss ohne angst *angst unverträg* vegetari* alérgic* alergi* nunca sólo solo não sin sem miedo medo evita
  jamais pas sans seulement peur évite non mai senza paura niet geen nooit alleen bang uczul* tylko nigdy
  аллерги* не нельзя только никогда боится без alerji* asla sadece tidak hanya không chỉ dị_ứng`,
  "[过過]敏 不[能吃喝可] 不了 [没沒]有 只能 必[须須] 禁止 害?怕 素食 アレルギー ない 禁止 苦手 のみ 알레르기 못_ 금지 แพ้",
);

/** It asks for something, as one does of an assistant. */
export const saysRequest = cue(
  `(?:i|we)(?:'d|_would)_(?:like|love) (?:i|we)_(?:just_|also_|really_|still_)?(?:want|need) (?:can|could|would|will)_you please
  möchte* hätte*_gerne? brauchen? ich_will kannst_du bitte quiero quisiera necesito me_gustaría puedes por_favor quero queria preciso gostaria
  voudrais veux aimerais besoin peux-tu pouvez-vous vorrei voglio bisogno puoi ik_wil nodig graag chcę chciał* potrzebuję proszę
  хочу хотела?_бы мне_нуж* пожалуйста istiyorum lütfen tolong`,
  "我想要? 我需要 [帮幫]我 [请請][你帮幫给給] ください ほしい 欲しい 주세요 해_?줘",
);

/** It is meant to hold from one day to the next. */
export const saysAlways = cue(
  `always never usually every daily prefer* from_now_on immer niemals jeden täglich siempre nunca sempre cada toujours jamais chaque
  ogni altijd nooit zawsze nigdy всегда никогда кажд* her_zaman selalu luôn`,
  "[总總]是 每[天次周] [从從]不 いつも 毎[日回週] 항상 매일",
);
