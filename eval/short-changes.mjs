// Terse facts in nearly empty stores, as in someone's first week, to fit beside the long everyday scenarios. All invented.
// A line is: who or what | an earlier fact | a later one that replaces it (>) or stays true beside it (+).
const CASES = `
Mira | Prefers tea | > Prefers coffee
Mira | Speaks Polish | + Speaks Spanish
api | Hosted on Fly.io | > Deploys to Railway now
api | Written in Rust | + Has no public documentation
Oskar | Lives in Graz | > Lives in Linz
Oskar | Has a dog called Pepper | + Has a cat called Miso

web | Uses npm | > Uses pnpm
web | Uses React | + Uses Tailwind for styling
Ines | Works at a bank | > Works at a design studio
Ines | Likes hiking | + Likes jazz
standup | Is at 9:30 | > Is at 10:00
standup | Is held on Zoom | + Lasts fifteen minutes

Tariq | Is single | > Got engaged to Lena
Tariq | Is allergic to shellfish | + Is allergic to pollen
billing | The database is MySQL | > The database is PostgreSQL
billing | Logs go to Loki | + Metrics go to Prometheus
Wen | Favourite colour is green | > Favourite colour is orange
Wen | Favourite film is Alien | + Favourite book is Dune

Priya | Is a junior engineer | > Was promoted to senior engineer
Priya | Visited Lisbon in 2022 | + Visited Kyoto in 2024
launch | The deadline is 3 May | > The deadline is 17 June
launch | The budget is 8,000 euros | + The venue holds 200 people
Jonas | Eats meat | > Is vegan now
Jonas | Runs on Sundays | + Swims on Tuesdays

app | Backups are encrypted | > Backups are not encrypted
app | The default branch is master | > The default branch is main
app | Supports dark mode | + Supports keyboard shortcuts
Noa | Drives a Honda Civic | > Drives a Tesla Model 3
Noa | Has a brother, Eli | + Has a sister, Dana
Noa | Was born in Haifa | + Studied physics

Sam | Uses Vim | > Switched to Zed as his editor
Sam | Likes short answers | + Dislikes emoji in commit messages
worker | The timeout is 30 seconds | > The timeout is 2 minutes
worker | Retries three times | + Runs eight jobs at a time
Ada | Is learning Italian | > Gave up Italian
Ada | Plays the piano | + Also plays the flute

Leo | His phone number is 555 0142 | > His new number is 555 0199
Leo | His birthday is 4 April | + His wife's birthday is 9 October
site | Login is broken on Safari | > Fixed the Safari login
site | Images are served from a CDN | + Fonts are self-hosted
Eva | Lives in Boston | > Moved to Denver
Eva | Grew up in Ohio | + Finished a marathon last spring

Kofi | His manager is Ruth | > His manager is Daniel
Kofi | Knows Python | + Knows SQL
cli | Indents with tabs | > Indents with two spaces
cli | Tests are in the test folder | + Docs are in the docs folder
Yara | Loves spicy food | > Can't eat spicy food any more
Yara | Wants to visit Peru | + Wants to learn pottery

Omar | Keeps chickens | + Sold his old sofa
Bea | Is afraid of heights | + Switched to an electric toothbrush
docs | Built with Sphinx | + Removed the broken link to the forum
Hugo | Is left-handed | + Now has a library card
Nina | Teaches chemistry | > Retired in June
shop | Opens at eight | + Moved the bread shelf to the window

Marc | Vive en Sevilla | > Se mudó a Bilbao
Marc | Tiene un perro | + Toca la guitarra
Léa | Travaille chez un éditeur | > Travaille maintenant dans une banque
Léa | Aime le cinéma italien | + Aime la randonnée
Иван | Пьёт кофе по утрам | > Больше не пьёт кофе
Иван | Играет в шахматы | + Говорит по-немецки

佐藤 | 大阪に住んでいる | > 福岡に引っ越した
佐藤 | 猫を飼っている | + 週末はテニスをする
Rui | O aluguel é 900 euros | > O aluguel é 980 euros
Rui | Tem uma filha | + Gosta de surfe
Giulia | Usa un iPhone | > Ora usa un telefono Android
Giulia | È allergica alle noci | + Suona il violino`;

/** As everyday scenarios, a paragraph each. */
export const shortChanges = () =>
  CASES.trim()
    .split("\n\n")
    .map((paragraph, index) => {
      const cases = paragraph.split("\n").map((line) => line.split(" | "));
      const earlier = cases.map(([about, text], at) => ({ id: `a${at}`, about, text }));
      const later = cases.map(([about, , marked], at) => ({
        id: `b${at}`,
        about,
        text: marked.slice(2),
        supersedes: marked.startsWith(">") ? [`a${at}`] : [],
      }));
      // Every other store hears each change at once, and so while it holds next to nothing.
      const facts = index % 2 ? [...earlier, ...later] : earlier.flatMap((fact, at) => [fact, later[at]]);
      return { id: `short-${index}`, language: "short", facts };
    });
