// Prompts to fit the prompt hook on, beside those of the everyday scenarios. All invented, model-written and model-labelled.
const lines = (text) => text.trim().split(/\s*\n\s*/);

/** Nothing that a person has stored bears on these. */
export const UNRELATED = {
  en: lines(`
    what is the boiling point of ethanol
    how many bones are in the human hand
    write a haiku about fog
    what's the plural of cactus
    explain how a transistor amplifies a signal
    who painted The Night Watch
    solve x^2 - 5x + 6 = 0
    what does the Latin phrase ceteris paribus mean
    how do I rotate a PDF page
    implement binary search in Haskell
    what is a monad, in plain words
    how does TCP slow start work
    what's the time complexity of heapify
    give me a one-liner that counts the lines of a file
    how do I undo my last git commit
    difference between let and var in JavaScript
    tell me a joke about penguins
    when did the Roman Empire fall
    is Pluto still a planet
    how are rainbows formed
    proofread this: their going to loose the game
    turn 3.5 miles into kilometres
    what rhymes with orange
    name five prime numbers above 100
    how does a bill become law in Canada
    what are the rules of castling in chess
    why is the ocean salty
    brainstorm names for a fantasy dragon
    what is the square root of 1764
    explain the Monty Hall problem
    how do I type an em dash on a Mac
    which is the longest river in Africa
    write a sonnet on the first snow
    what does idempotent mean
    how do vaccines train the immune system
    show me FizzBuzz in Lua
    what's the difference between weather and climate
    who wrote One Hundred Years of Solitude
    how do I make a table in LaTeX
    what is the Doppler effect
    spell necessary backwards
    say thank you in Japanese
    what caused the First World War
    how does public key cryptography work
    what's a good mnemonic for the planets
    can you explain recursion like I'm ten
    how tall is Mount Kilimanjaro
    what is 15% of 240
    make up a riddle about a clock
    how do I find my IP address on Linux
    are tomatoes a fruit
    what does a kernel panic mean
    compare stoicism and epicureanism briefly
    how do bees make honey
    integrate sin(x) times x
    what is the airspeed of a swallow
    list the noble gases
    sort this list alphabetically: pear, fig, kiwi
    how do I unzip a tar.gz
    why do cats purr
    good morning!
    that's perfect, thank you so much
    sorry, ignore that last message
    hmm, let me think about it
    can you make it a bit shorter
    no, the other one
    are you still there?
    great work, see you later
  `),
  de: lines(`
    Wie viele Knochen hat eine Hand?
    Schreib ein kurzes Gedicht über den Nebel
    Wer hat die Zauberflöte komponiert?
    Warum ist das Meer salzig?
    Was bedeutet das Wort obsolet?
    Wie drehe ich eine Seite in einem PDF?
    Rechne 12 Zoll in Zentimeter um
    Erklär mir, wie ein Transistor funktioniert
    Wann ist das Römische Reich untergegangen?
    Wie heißt der längste Fluss Afrikas?
    Warum schlägt der Test fehl und wie kann ich das ändern?
    Übersetze „gute Reise“ ins Italienische
    Erzähl mir einen Witz über Pinguine
    Was ist die Wurzel aus 1764?
    Danke, das war es schon
    Kannst du das etwas kürzer machen?
  `),
  zh: lines(`
    水的沸点是多少
    写一首关于雾的小诗
    彩虹是怎么形成的
    罗马帝国是什么时候灭亡的
    怎么把PDF转成图片
    1764的平方根是多少
    讲个关于企鹅的笑话
    非洲最长的河是哪条
    解释一下什么是递归
    把“一路平安”翻译成法语
    这个变量应该怎么命名
    海水为什么是咸的
    好的，谢谢你
    能不能再短一点
  `),
  es: lines(`
    ¿Cuántos huesos tiene la mano?
    Escribe un poema corto sobre la niebla
    ¿Por qué el mar es salado?
    ¿Quién pintó Las Meninas?
    Explícame cómo funciona un transistor
    ¿Cuál es la raíz cuadrada de 1764?
    Corrige el fallo de la función que no compila
    ¿Qué significa la palabra efímero?
    Gracias, eso es todo
    ¿Cómo se descomprime un archivo zip?
  `),
};

/** A line is: who or what | a fact, with ! before a rule | prompts that need it, if any. */
const STORES = {
  "en coding": `
    ledgerly | Bookkeeping library for Go, with a small CLI
    ledgerly | Switched from dep to Go modules with a vendor folder | bring in the decimal package as a dependency
    ledgerly | !Amounts are never floats, always the Money type | compute the interest on the balance at 3.2%
    ledgerly | Tests are table-driven and use testify | cover the new rounding function with some tests
    ledgerly | Releases are tagged by hand and built by GoReleaser | cut version 2.4 and get the binaries out
    ledgerly | The docs site is built with Hugo from the site folder | add a page on currencies to the documentation
    ledgerly | !Commit messages follow Conventional Commits | commit what we have so far
    ledgerly | Must still compile for 32-bit ARM boards | store the timestamp in a plain int
    ledgerly | Logging goes through slog, with JSON output | print some debug info when a posting is rejected
    importer | Bank statements from Nordbank come in MT940 with Windows line endings | parse this statement that the bank sent
    importer | Skips rows whose checksum it has seen before | why did the second upload add nothing
    importer | The OFX reader was written by Halima
    Halima | Is on parental leave until June | ask Halima to look over the OFX change
    Halima | Lives in Mombasa
    Piotr | Reviews everything that touches the storage layer | who should approve my change to how entries are saved
    Piotr | Prefers small pull requests
    storage | Uses bbolt, one file for each company | write a migration that adds an index on dates
    storage | Opening a file takes an exclusive lock | can two copies of the tool run at once
    CI | Runs on Buildkite with two agents | the pipeline is slow, split it into parallel jobs
    CI | The lint step is golangci-lint with the strict preset | clean up the warnings before I push
    demo server | Is hosted on a Hetzner box and restarts every night | deploy the latest build for the sales call
    demo server | Has only 2 GB of memory | load all ten million rows into a map on the demo
    licence | The project is MIT, and GPL dependencies are not allowed | copy this GPL parser into the repo
    roadmap | Multi-currency reports are planned for the autumn`,
  "en personal": `
    User | Is a bus driver in Leeds, on early shifts from 5 am | is a 10 pm film on a work night a good idea
    User | !Has coeliac disease | what sandwich should I get for lunch | find me a good pizza place
    User | Is saving for a deposit on a flat | should I splash out on a new television
    User | Has a bad left knee and can't run | put together a workout plan for me
    User | Has an Android phone, a Pixel 8 | recommend a smartwatch | which charger do I need for my phone
    User | Supports Leeds United
    User | Is learning Welsh on Duolingo | suggest a podcast to help with my language practice
    User | Is terrified of flying | plan a week away in Spain for us
    Noor | Is the user's partner, and a vegan | what shall I cook for our anniversary
    Noor | Loves pottery and has a wheel in the shed | birthday gift ideas for Noor
    Noor | Works at the council
    Zak | Is the user's son, aged six | pick a film to watch with my boy
    Zak | !Has asthma, which feathers and dust set off | which pillow should I buy for the little one
    Zak | Has football practice on Saturday mornings at 9 | book the dentist for Zak on Saturday morning
    flat | Is rented, and the landlord forbids drilling | how do I put up some shelves in the lounge
    flat | Is on the fourth floor with no lift | order a new sofa for delivery
    flat | Has a prepayment meter
    Grandad Ron | Is nearly deaf and hates the telephone | how should I tell grandad about the party
    Grandad Ron | Was a miner
    car | Is a 2012 diesel Astra that is not allowed in the clean air zone for free | drive into Bradford centre or take the train
    Pickle | Is the family's rabbit, who chews cables | where should the new extension lead go so the bunny is safe
    bank | The joint account is with Nationwide | write to my bank about a card payment I don't recognise`,
  "en coding new": `
    web | Switched to pnpm | install zod | add a package for date formatting
    api | Errors are reported to Sentry | where would I see that crash from last night
    web | Deploys to Netlify on every merge | how does this get to production`,
  "en personal new": `
    User | Is vegetarian | suggest something for dinner | I need a lasagne recipe`,
  "de coding": `
    shop | Die Tests laufen mit pytest und brauchen Docker | Schreib Tests für die neue Rabattfunktion
    shop | !Preise werden immer in Cent gespeichert | Berechne die Mehrwertsteuer für den Warenkorb
    shop | Abhängigkeiten verwaltet Poetry | Füge die Bibliothek requests hinzu
    shop | Die Datenbank ist MariaDB 10.6 | Schreib eine Migration für die neue Spalte
    shop | Läuft auf einem Server bei Strato | Bring die neue Version in Produktion
    Greta | Prüft alle Änderungen an der Kasse | Wer soll meinen Pull Request zum Bezahlen ansehen?`,
  "zh coding": `
    后台 | 用Go编写，日志用zap | 加一些调试输出
    后台 | 数据库已经换成TiDB | 写一个给订单表加索引的迁移
    前端 | 包管理器是pnpm | 安装lodash这个依赖
    前端 | 必须兼容微信内置浏览器 | 用新的CSS特性重写这个页面
    老周 | 负责支付模块 | 退款的代码该找谁审`,
  "de personal": `
    Uwe | Ist Dachdecker und arbeitet samstags | Passt mir ein Brunch am Samstagvormittag?
    Uwe | !Hat Gicht und soll kein Bier und keine Innereien zu sich nehmen | Was trinke ich am besten zum Grillabend?
    Uwe | Fährt einen Elektro-Corsa mit 300 km Reichweite | Plane die Autofahrt nach Kroatien
    Uwe | Ist Fan von Werder Bremen
    Sabine | Ist Uwes Frau und lebt vegetarisch | Was koche ich meiner Frau zum Geburtstag?
    Sabine | Sammelt alte Landkarten | Ich brauche ein Geschenk für Sabine
    Finn | Ist Uwes Sohn und hat Heuschnupfen | Ist Zelten auf einer Wiese im Mai was für den Jungen?
    Finn | Hat dienstags um 16 Uhr Judo | Mach für Finn einen Arzttermin am Dienstagnachmittag
    Wohnung | Liegt im dritten Stock ohne Aufzug | Ich will eine neue Waschmaschine liefern lassen
    Wohnung | Wird mit einer Gastherme geheizt | Wie kann ich Heizkosten sparen?
    Konto | Ist bei der Sparkasse
    Oma Inge | Wohnt in Celle und sitzt im Rollstuhl | Such ein Lokal für den Ausflug mit Oma`,
  "es personal": `
    Lucía | Es profesora de primaria en Valencia
    Lucía | !Es alérgica a los frutos secos | Dame una receta de turrón casero
    Lucía | Tiene un portátil con Linux | ¿Qué programa uso para editar vídeo en mi ordenador?
    Lucía | No tiene carné de conducir | ¿Cómo llego a la boda en un pueblo de Teruel?
    Mateo | Es el hijo de Lucía y tiene miedo al agua | ¿Apunto al niño a un campamento de vela?
    Mateo | Va a clase de guitarra los jueves a las seis | Pide cita con el dentista para Mateo el jueves por la tarde
    Piso | Tiene un balcón pequeño orientado al norte | ¿Qué plantas compro para casa?
    Nube | Es la gata de Lucía y tiene quince años | ¿Qué pienso le compro a mi mascota?
    Andrés | Es el hermano de Lucía y no bebe alcohol | ¿Le regalo un vino a mi hermano?
    Banco | La hipoteca está en Bankinter`,
  "zh personal": `
    张敏 | 对花生过敏 | 给我一个宫保鸡丁的做法
    张敏 | 女儿在南京读大学 | 国庆节想去看孩子，帮我订票
    张敏 | 膝盖不好，不能爬山 | 周末去黄山徒步怎么样
    小白 | 是张敏养的猫，已经十二岁了 | 推荐一款猫粮`,
};

/** In the form of the everyday scenarios. */
export const ownScenarios = Object.entries(STORES).map(([id, text]) => {
  const rows = lines(text).map((line) => line.split(" | "));
  return {
    id: id.replaceAll(" ", "-"),
    language: id.split(" ")[0],
    kind: id.split(" ")[1],
    facts: rows.map(([about, said], at) => ({
      id: `f${at}`,
      about,
      text: said.replace(/^!/, ""),
      rule: said.startsWith("!") || undefined,
    })),
    prompts: rows.flatMap(([, , ...prompts], at) => prompts.map((prompt) => ({ prompt, gold: [`f${at}`] }))),
  };
});
