// The words by which people mean themselves, and give their names.
import { evenSpaces, foldCase, squeeze } from "../../base/text.ts";

const listOf = (words: string): string[] => words.split(/,\s*/).map(foldCase);

/** None is also a name, as the Turkish "ben", the Italian "io" and the Portuguese "eu" are. */
const PRONOUNS =
  listOf(`me, I, myself, ich, mich, je, moi, yo, ik, mij, я, меня, 我, 我自己, 本人, 私, わたし, 僕, 自分, 나,
  저, أنا, मैं, tôi`);
const ENGLISH = listOf("User, the user, current user, the current user");
const TRANSLATED =
  listOf(`Benutzer, der Benutzer, Benutzerin, die Benutzerin, Nutzer, der Nutzer, Nutzerin, die Nutzerin,
  utilisateur, l'utilisateur, utilisatrice, l'utilisatrice, usuario, el usuario, usuaria, la usuaria, usuário, o usuário,
  usuária, a usuária, utilizador, o utilizador, utente, l'utente, gebruiker, de gebruiker, użytkownik, kullanıcı,
  пользователь, користувач, 用户, 用戶, 使用者, ユーザー, ユーザ, 사용자, المستخدم, उपयोगकर्ता, người dùng, pengguna`);

export const SELF_WORDS = [...ENGLISH, ...TRANSLATED, ...PRONOUNS];
const folded = (name: string): string => squeeze(foldCase(evenSpaces(name)));

/** In capitals they are something else: the state ME, or the variable USER. */
export const isSelfWord = (name: string): boolean =>
  SELF_WORDS.includes(folded(name)) && !/^\p{Lu}{2,}$|^Yo$/u.test(name.trim());

/** The noun for a new entity's name. One in another language stays, as questions in that language will use it. */
export const nounFor = (word: string): string => (TRANSLATED.includes(folded(word)) ? squeeze(word) : "User");

const NOT_PEOPLE = new Set(
  listOf(`class, dataclass, type, interface, struct, enum, trait, model, schema, table, collection, record, object, dto,
  orm, database, db, code, module, package, library, component, service, resource, endpoint, route, api, function,
  variable, field, column, symbol, file, folder, directory, page, role, concept, term, topic, word, letter, element,
  state, place, song, album, film, movie, book, product, app, project, company, klasse, tabelle, modell, typ, classe,
  modèle, clase, tabla, modelo, tipo, tabela, tabella, класс, таблица, модель, 类, 類, 表, 数据表, 模型, 类型, 接口, クラス,
  テーブル, モデル, 클래스, 테이블, 모델`),
);

/** People are given types of every kind, so only one that says otherwise counts against. Its last word decides. */
export function mayBePerson(type = ""): boolean {
  const words = foldCase(type.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")).match(/[\p{L}\p{N}]+/gu) ?? [];
  return !NOT_PEOPLE.has(words.at(-1) ?? "") && !(words.length > 1 && words.at(-1) === "entity");
}

const NAMING_RELATION =
  /^(?:(?:is|has) )?(?:named|called|(?:full |first |preferred |nick)?name(?: is)?|(?:also )?known as|goes by|heisst|s'appelle|se llama|名字是?|姓名|名?叫)$/;
const NAMING =
  /^(?:(?:my|(?:the )?user['’]s|his|her|their) )?(?:full |first |preferred |real |nick)?name(?: is|:) |^(?:(?:I|(?:the )?user) ?)?(?:(?:am|['’]m|is) (?:called|named)|go(?:es)? by|(?:prefers?|likes?|wants?) to be called) |^(?:named|call me|(?:ich |der (?:be)?nutzer )?hei(?:ß|ss)[et]|(?:mein )?name ist|(?:je m|s)['’]appelle|mon nom est|me llamo|se llama|mi nombre es|(?:o )?meu nome é|mi chiamo|si chiama|ik heet|mijn naam is|меня зовут|зовут) /iu;
/** Capitalised words, with the initials and small words that names hold, up to the end of a clause. */
const NAME =
  /^["“']?((?:(?:\p{Lu}\.|Dr\.|\p{Lu}[\p{L}\p{M}'’-]*|van|von|der|de|del|da|di|la|bin|al) ){0,5}\p{Lu}[\p{L}\p{M}'’-]*(?<=[\p{L}\p{M}]))["”']?(?:$|[.,;!]| \(| (?:and|but|und|et|y|e) )/u;
const UNSPACED_NAME =
  /^(?:(?:我|用户)的?)?(?:名字是|名字叫|姓名是|名叫)(\p{sc=Han}{2,4})(?:$|[。，,.])|^(?:我|用户)叫(\p{sc=Han}{2,3})(?:$|[。，,.])|^(?:私の)?名前は([\p{L}・]{2,12}?)(?:です)?(?:$|。)/u;

interface Said {
  text?: string | null;
  relation?: string | null;
  to?: string;
}

/** The name that a fact gives its own subject, if it does. */
export function nameGivenBy({ text, relation, to }: Said): string | undefined {
  if (typeof text !== "string")
    return NAMING_RELATION.test(folded((relation ?? "").replace(/[_-]/g, " "))) ? to : undefined;
  const said = squeeze(text.slice(0, 200));
  const lead = NAMING.exec(said);
  return (lead ? NAME.exec(said.slice(lead[0].length)) : UNSPACED_NAME.exec(said))?.slice(1).find(Boolean);
}
