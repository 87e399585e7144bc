# Compares tshark's JSON ($theirs) with madsnoop -jv ($ours), by the pairs of names in $pairs.
# Prints each difference, then how many values agreed.
def from_hex: ltrimstr("0x") | explode | reduce .[] as $c (0; . * 16 + $c - (if $c > 57 then 87 else 48 end));
def digits: ltrimstr("0x") | gsub(":"; "");

def expanded: split("::") | map(split(":") | map("000\(.)"[-4:]) | join(""))
	| .[0] + "00000000000000000000000000000000"[add | length:] + (.[1] // "");

def agrees($mine):
	if ($mine | type) == "number" then
		(if startswith("0x") then from_hex else tonumber end) as $number
		| ($number - $mine | fabs) <= $mine * 1e-15
	elif ($mine | startswith("0x")) then (digits | sub("^0+"; "")) == ($mine | digits | sub("^0+"; ""))
	elif test("^[0-9a-f]{32}$") and ($mine | contains(":")) then . == ($mine | expanded)
	elif ($mine | test("[.:]")) then ltrimstr("::ffff:") == $mine
	else (digits | sub("(00)+$"; "")) == ($mine | sub("^00$"; ""))
	end;

($pairs | split("\n") | map(select(. != "") | split(" "))) as $pairs
| ($theirs[0] | map(._source.layers)) as $theirs
| if ($theirs | length) != ($ours | length) then "tshark has \($theirs | length) MADs, madsnoop \($ours | length)"
else
	[range($ours | length) as $i | $pairs[] as [$name, $key]
	 | $theirs[$i][$name][0] as $value | select($value != null)
	 # A table's first record has a number. A Get carries no attribute for madsnoop to show.
	 | ($ours[$i] | .[$key] // .[$key | sub("record_"; "record_1_")]) as $mine
	 | select($mine != null or ($ours[$i] | (.method != "Get" and .status == 0 and .rmpp_type == null)))
	 | if $mine != null and ($value | agrees($mine)) then true
	   else "MAD \($i + 1): \($name) is \($value), \($key) is \($mine)" end]
	| (.[] | strings), "\($ours | length) MADs, \(map(booleans) | length) values agree"
end
