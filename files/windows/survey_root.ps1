# ROOT FOLDER... Prints what a removal must know, as lines of KIND VALUE. It changes nothing and follows no link.
$root, $folders = $args

function Test-Locked([string] $File) {
    try { [IO.File]::Open($File, 'Open', 'ReadWrite', 'None').Close(); $false }
    catch { ($_.Exception.GetBaseException().HResult -band 0xFFFF) -eq 32 }  # ERROR_SHARING_VIOLATION
}

function Test-Folder([IO.FileSystemInfo] $Entry) {
    $Entry -is [IO.DirectoryInfo] -and -not $Entry.Attributes.HasFlag([IO.FileAttributes]::ReparsePoint)
}

# Each outermost stranger, and all that lies beside it or beside a folder above it. Bytecode belongs to its sources.
function Show-Strangers([IO.DirectoryInfo] $Folder, [string] $Top, [string] $Prefix, [scriptblock] $IsOurs) {
    $entries = $Folder.GetFileSystemInfos()
    $found = foreach ($entry in $entries) {
        $own = "$Prefix$($entry.Name)"
        if ($own -like '*__pycache__/*.pyc') { continue }
        if ($entry.Name -ne '__pycache__' -and -not (& $IsOurs $own $entry)) { "stranger $Top/$own" }
        elseif ($entry -is [IO.DirectoryInfo] -and (Test-Folder $entry)) { Show-Strangers $entry $Top "$own/" $IsOurs }
    }
    if (-not $found) { return }
    $found
    foreach ($entry in $entries) { "$(if (Test-Folder $entry) { 'folder' } else { 'leaf' }) $Top/$Prefix$($entry.Name)" }
}

function Show-File([string] $Name, [string] $File) {
    $parent = $Name -replace '/[^/]*$'
    switch -Regex ($Name) {
        '^jobs/[^/]+/lock$' { if (Test-Locked $File) { "running $parent" } }
        '^generations/[^/]+/[^/]+/hold$' { if (Test-Locked $File) { "in-use $parent" } }
        '^work/[^/]+/bench$' { "bench $([IO.File]::ReadAllText($File) -replace '[\r\n]')" }
        '^live/[^/]+/\.launchers$' {
            foreach ($line in [IO.File]::ReadAllLines($File)) {
                $hash, $launcher = $line -split '  ', 2
                $path = "$root\$launcher"
                if ([IO.File]::Exists($path) -and (Get-FileHash -LiteralPath $path -Algorithm SHA256).Hash -eq $hash) { "known $launcher" }
            }
        }
        '^live/[^/]+/[^/.][^/]*$' {
            if ([IO.File]::ReadAllText($File) -cmatch "^$([regex]::Escape($Name.Substring(5)))-[0-9]+\s*$") { "known $Name" }
        }
        '^holds/([^/+]+)\+([^/+]+)\+shell-' {
            # The shell that was activated had started before it wrote this note.
            $generation, $time = "generations/$($Matches[1])/$($Matches[2])", [IO.File]::GetLastWriteTime($File)
            $shells = try { [Diagnostics.Process]::GetProcesses() | Where-Object { $_.ProcessName -in 'cmd', 'powershell', 'pwsh' -and $_.StartTime -and $_.StartTime -lt $time } } catch { }
            if ($shells) { "in-use $generation" }
        }
        '^(generations/[^/]+/[^/]+|python/[^/]+|toolkits/[^/]+/venv|logs|wheelhouse)/\.labrig-files$' {
            $listed = [Collections.Generic.HashSet[string]] [IO.File]::ReadAllLines($File)
            Show-Strangers "\\?\$([IO.Path]::GetDirectoryName($File))" $parent '' { param($own) $listed.Contains($own) }
        }
        '^generations/[^/]+/[^/]+/generation\.json$' {
            # A generation from before the lists has only the date of its record to go by.
            $folder, $time = [IO.Path]::GetDirectoryName($File), [IO.File]::GetLastWriteTimeUtc($File)
            if ([IO.File]::Exists("$folder\.labrig-files")) { return }
            Show-Strangers "\\?\$folder" $parent '' { param($own, $it) $it -is [IO.DirectoryInfo] -or ($it.LastWriteTimeUtc -le $time -and $it.CreationTimeUtc -le $time) }
        }
    }
}

function Show-Entries([IO.DirectoryInfo] $Folder, [string] $Prefix, [int] $Depth) {
    foreach ($entry in $Folder.GetFileSystemInfos()) {
        $name, $isLink = "$Prefix$($entry.Name)", $entry.Attributes.HasFlag([IO.FileAttributes]::ReparsePoint)
        if ($isLink) { "leaf $name" }
        elseif ($entry -is [IO.FileInfo]) { "leaf $name"; Show-File $name $entry.FullName }
        else {
            "folder $name"
            if ($Depth -and ($Prefix -or $name -in $folders)) { Show-Entries $entry "$name/" ($Depth - 1) }
            elseif ($name -match '^generations/.*/(bin|Scripts)$') {
                # Windows lets nobody open a running program for writing.
                $entry.GetFiles('*.exe') | Where-Object { Test-Locked $_.FullName } | ForEach-Object { "program $name/$($_.Name)" }
            }
        }
    }
}

Get-Registry $RecordKey Added | Where-Object { $_ } | ForEach-Object { "record $_" }
# The folder around it can be somebody's install root, and goes only if it is empty.
if ([IO.Directory]::Exists("$env:ProgramFiles\labrig\installers")) { "outside $env:ProgramFiles\labrig\installers", "outside $env:ProgramFiles\labrig/" }
if ([IO.Directory]::Exists($root)) { Show-Entries $root '' 3 }
'end'
