# What madsnoop's tests share.
load helper

export CAPTURES=$DATA/captures

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# columns COLUMNS OPTION...: those columns of each record, as "a,b a,b"
columns() { madsnoop --csv --no-headings -o "$@" | paste -sd ' '; }

# A PathRecord between the ports of GUID 0xA and 0xB, as words for mad-craft.
path_record() { # A, B
	printf 'class=3 version=2 attr=0x35 @64=fe80000000000000%016x @80=fe80000000000000%016x' "$2" "$1"
	printf ' @96=%04x%04x @106=ffff00038590' "$2" "$1"
}

# A CM REQ between the same two, which may be repeated twice.
cm_req() { # A, B, communication ID
	printf 'class=7 method=3 attr=0x10 slid=%d dlid=%d @24=%08x @75=20' "$1" "$2" "$3"
	printf ' @80=fe80000000000000%016x @96=fe80000000000000%016x' "$1" "$2"
}
