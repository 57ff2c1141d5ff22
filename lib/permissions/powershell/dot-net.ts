// What .NET types and members do. Names are in lower case, and without `System.`.
import { isAmong } from "../shell/values.ts";

/** Types whose values and static members touch nothing. */
const PLAIN_TYPES = "string int int32 int64 long double decimal bool char byte array hashtable ordered void switch "
  + "object psobject pscustomobject datetime datetimeoffset timespan math regex guid version convert bitconverter uri "
  + "xml io.path text.encoding text.utf8encoding text.stringbuilder text.regularexpressions.regex net.webutility "
  + "stringcomparison diagnostics.stopwatch collections.arraylist collections.generic.list "
  + "collections.generic.dictionary collections.generic.hashset";

/** Methods that touch nothing, whichever value has them. */
export const PLAIN_METHODS = "tostring trim trimstart trimend split substring tolower toupper tolowerinvariant "
  + "toupperinvariant contains containskey startswith endswith indexof lastindexof padleft padright equals compareto "
  + "tochararray toarray ismatch match matches add addrange insert append appendline getenumerator adddays addhours "
  + "addminutes addseconds touniversaltime tolocaltime gettype getbytes getstring selectnodes selectsinglenode "
  + "getattribute where waitforexit";

/** What a static member of another type does with its first argument. */
type StaticUse = "nothing" | "names" | "file" | "change" | "delete";

const STATIC_MEMBERS: [type: string, members: string, use: StaticUse][] = [
  ["environment", "osversion newline machinename username processorcount is64bitoperatingsystem version", "nothing"],
  ["environment", "getenvironmentvariable getfolderpath", "nothing"],
  ["console", "outputencoding inputencoding write writeline", "nothing"],
  ["io.file", "exists", "names"],
  ["io.file", "readalltext readalllines readallbytes readlines", "file"],
  ["io.file", "writealltext writealllines writeallbytes appendalltext", "change"],
  ["io.file", "delete", "delete"],
  ["io.directory", "exists", "names"],
];

const bare = (type: string) => type.trim().toLowerCase().replace(/^system\./, "");

/** An array or a generic type is plain when all that it names is. */
export const isPlainType = (type: string): boolean =>
  type.split(/[[\],]+/).filter(Boolean).every((name) => isAmong(bare(name), PLAIN_TYPES));

export function staticUse(type: string, member: string): StaticUse | undefined {
  return STATIC_MEMBERS.find(([owner, members]) => owner === bare(type) && isAmong(member.toLowerCase(), members))?.[2];
}
