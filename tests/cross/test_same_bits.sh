# A cross-built program against this machine's: the same answers and the same stored bytes.
# The arguments are this machine's build folder, and the command that runs the other program.
source tests/cli/check.sh
other=("${@:2}")
frozen=$PWD/tests/frozen
cd "$scratch"

# agree ARG...: both print the same bytes, at both of the other's levels.
agree() {
    local level
    totum "$@" >expected 2>expected.err || fail "$(<expected.err)"
    [[ -s expected ]] || fail "there is nothing to compare"
    for level in scalar neon; do
        "${other[@]}" "$@" --cpu "$level" >found 2>found.err || fail "$(<found.err)"
        cmp expected found && cmp expected.err found.err || fail "$level differs: $*"
    done
}

run 0 "${other[@]}" query --profile 'SELECT 1'
holds "${err// /}" '"cpu":"neon"'

for state in "$frozen"/states/*.state; do
    agree merge "$state" --format arrow
done

for file in "$frozen"/vortex/*[0-9].vortex; do
    agree query -t t="$file" 'SELECT * FROM t' --format json
done

# A sidecar records its table's modification time.
totals='SELECT sum(v), count(v), min(v), max(v), sum(x), min(s) FROM t'
for sidecar in "$frozen"/zones/*.zones; do
    table=$(basename "$sidecar" | cut -d . -f 1,2)
    cp "$frozen/zones/$table" . && cp "$sidecar" "$table.zones"
    touch -d @1700000000.123456789 "$table"
    agree query -t t="$table" "$totals"
    run 0 "${other[@]}" query -t t="$table" 'SELECT sum(v) FROM t' --profile
    holds "$err" '"zones_answered":'
    [[ ${err// /} != *'"zones_answered":0'* ]] || fail "$sidecar is not used"
done

# Floats of every size that cancel, with gaps, under keys that are quoted or not ASCII.
awk 'BEGIN {
    srand(1)
    split("a|é|\"b,\"\"c\"|日本語のキー|a key of more than sixteen bytes|", keys, "|")
    split("NaN|inf|-inf|-0.0|5e-324||1.5", odd, "|")
    print "k,g,n,price,near,wide,odd"
    for (row = 0; row < 20000; row++)
        printf "%s,%d,%s,%.2f,%.17g,%.17g,%s\n", keys[1 + int(rand() * 6)], rand() * 3000,
            rand() < 0.1 ? "" : int((rand() - 0.5) * 2e9), rand() * 1000, (rand() - 0.5) * 1e6,
            (rand() - 0.5) * 10 ^ int(rand() * 600 - 300), odd[1 + int(rand() * 7)]
}' >random.csv
measures='count(n), sum(n), avg(price), sum(near), avg(near), sum(wide), avg(wide), min(wide),
    max(k), sum(near * near + near), sum(odd), max(odd - odd), sum(round(near, 2)),
    count(DISTINCT odd), sum(near) FILTER (WHERE n > 0 AND near < 1e5)'
for query in "SELECT $measures FROM t" "SELECT k, $measures FROM t GROUP BY k" \
    "SELECT g, odd AS o, $measures FROM t WHERE price > 10 GROUP BY g, odd"; do
    agree query -t t=random.csv "$query" --format arrow
    agree partial -t t=random.csv "$query" --threads 1
done

totum index random.csv --zone-rows 1000 >/dev/null 2>&1 && mv random.csv.zones expected.zones
run 0 "${other[@]}" index random.csv --zone-rows 1000
cmp expected.zones random.csv.zones || fail "the sidecars differ"
