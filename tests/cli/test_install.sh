# cmake --install, and the C example built on what it gives, outside the checkout.
source tests/cli/check.sh

# A sanitized library links only into a sanitized program.
grep -q '^TOTUM_SANITIZE:STRING=.' "$build/CMakeCache.txt" && exit 77

run 0 cmake --install "$build" --prefix "$scratch/first"
prefix=$scratch/moved
mv "$scratch/first" "$prefix"
lib=$(dirname "$(find "$prefix" -name libtotum.a)")
version=$(sed -n 's/^#define TOTUM_VERSION "\(.*\)"/\1/p' include/totum.h)
soname=libtotum.so.${version%%.*}

for file in share/man/man1/totum.1 share/bash-completion/completions/totum \
    share/zsh/site-functions/_totum share/totum/functions_totum.yaml; do
    [[ -s $prefix/$file ]] || fail "$file is not installed"
done
same "$(grep -rlF -e "$PWD/" -e "$build" -e "$scratch" "$lib/cmake" "$lib/pkgconfig")" ""
same "$(basename "$(realpath "$lib/libtotum.so")")" "libtotum.so.$version"

# Each library offers the functions of the header, and no other name.
declared=$(tr '\n' ' ' <include/totum.h | grep -oP 'TOTUM_API [^(]*\K\btotum_\w+' | sort)
holds "$declared" totum_query
same "$(nm --dynamic --defined-only "$lib/libtotum.so" | awk '{print $3}' | sort)" "$declared"
same "$(nm --extern-only --defined-only "$lib/libtotum.a" | awk 'NF == 3 {print $3}' | sort)" "$declared"

mkdir "$scratch/user"
cp examples/summary.c examples/orders.csv "$scratch/user"
cd "$scratch/user" || exit
answers "$prefix/bin/totum" query "SELECT sum(amount) FROM 'orders.csv'" <<<$'sum_amount\n552.09'

export PKG_CONFIG_PATH=$lib/pkgconfig
answers pkg-config --modversion totum <<<"$version"
run 0 cc summary.c $(pkg-config --cflags --libs totum) -Wl,-rpath,"$lib" -o shared
run 0 cc summary.c $(pkg-config --cflags --libs --static totum) -static -o static

cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.20)
project(summary C)
find_package(totum $version REQUIRED)
add_executable(shared summary.c)
target_link_libraries(shared PRIVATE totum::totum)
add_executable(static summary.c)
target_link_libraries(static PRIVATE totum::static)
END
run 0 cmake -S . -B found -G Ninja -DCMAKE_PREFIX_PATH="$prefix"
run 0 cmake --build found

# The totals were added up from the file, apart from the engine.
summarises() {
    answers "$1" orders.csv <<'END'
customer_id,count,count_discount_code,total
17,3,0,53.40
23,3,1,145.85
31,2,1,109.75
42,2,1,
58,1,1,230.10
64,1,0,12.99
END
}

for program in ./shared found/shared; do
    holds "$(readelf --dynamic "$program")" "[$soname]"
    summarises "$program"
done
rm "$lib"/libtotum.so*
summarises ./static
summarises found/static
