# ROOT RECORD. Writes the root's record of its owner. A root is on a local drive, so no other machine competes for it.
$root, $record, $null = $args

$null = [IO.Directory]::CreateDirectory("$root\lib")
[IO.File]::WriteAllText("$root\lib\owner.json.draft", "$record`n")
Move-IntoPlace "$root\lib\owner.json.draft" "$root\lib\owner.json"
