# The help is made from the parser's tables, so all else is held to the help.
source tests/cli/check.sh

help=$(totum --help)
flags=$(sed -nE 's/^  ((-., )?--[a-z-]+( [^ ]+)?).*/\1/p' <<<"$help")
names=$(grep -oE -- '--[a-z-]+' <<<"$flags" | sort)
commands=$(sed -nE 's/^  totum ([a-z]+) \[OPTIONS\].*/\1/p' <<<"$help")
holds "$flags" '-t, --table NAME=PATH'

same "$(sed -nE 's/^\| `(-[^`]+)` \|.*/\1/p' <(sed -n '/^## Options/,/^## /p' docs/cli.md) | tr -d '\\')" "$flags"
same "$(sed -nE 's/^\| `totum ([a-z]+) .*/\1/p' docs/cli.md)" "$commands"
same "$(sed -n 's/^\.B \\-/-/p' share/totum.1 | tr -d '\\')" "$flags"
same "$(sed -nE 's/^\.B ([a-z]+) \\f.*/\1/p' share/totum.1)" "$commands"
same "$(grep -v cut share/_totum | grep -oE -- '--[a-z][a-z-]+' | sort -u)" "$names"
same "$(sed -nE "s/^    '([a-z]+):.*/\1/p" share/_totum)" "$commands"

source share/totum.bash
offers() {
    COMP_WORDS=(totum "$@")
    COMP_CWORD=$#
    _totum totum
    printf '%s\n' "${COMPREPLY[@]}"
}
same "$(offers '')" "$commands"
same "$(offers query -- | sort)" "$names"
same "$(offers query --format = ma)" markdown
same "$(offers functions list_su)" list_sum
while read -r flag values; do
    same "$(offers query "$flag" '')" "${values//|/$'\n'}"
    holds "$(grep -e "'$flag=" share/_totum)" "(${values//|/ })"
done < <(grep '|' <<<"$flags")

refuses 2 usage totum query 'SELECT 1' --format '?'
same "$(grep -oE '"[a-z-]+"' <<<"$err" | tr -d '"')" "$(offers query --format '')"

if command -v zsh >/dev/null; then answers zsh -n share/_totum </dev/null; fi
if command -v groff >/dev/null; then answers groff -man -ww -z share/totum.1 </dev/null; fi

for pair in qeury:query descibe:describe 'query --fromat:--format' 'query --thread=2:--threads' \
    'query x --format markdwn:markdown' 'help explian:explain'; do
    refuses 2 usage totum ${pair%:*}
    holds "$err" "did you mean \"${pair#*:}\""
done
run 0 totum describe --help
holds "$out" 'totum describe orders.csv'
[[ $out != *--unordered* ]] || fail "describe's help has an option that it does not take"
same "$(totum help describe)" "$out"
same "$(awk 'length > 80' <<<"$help")" ''

cp examples/orders.csv "$scratch"
cd "$scratch"
head -n 5 orders.csv >today.csv
echo "SELECT count(*) FROM 'orders.csv'" >report.sql
while read -r example; do
    run 0 bash -c "$example"
done < <(sed -n '/^Examples:/,/^$/s/^  //p' <<<"$help")
