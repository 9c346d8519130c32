# The probe's sections about interpreters, compilers, toolkits and install roots.

function Show-Interpreter([string] $Path) {
    if (-not [IO.File]::Exists($Path)) { return }
    Section python $Path
    Invoke-Bounded $Path '-I' '-B' '-X' 'utf8' '-c' 'import os, site, sys, sysconfig
assert sysconfig.get_platform() == "win-amd64"
print("%d.%d.%d" % sys.version_info[:3])
print(os.path.exists(os.path.join(sysconfig.get_paths()["include"], "Python.h")))
print(*[folder for folder in site.getsitepackages() if folder.endswith("-packages")], sep="\n")'
}

# An interpreter that the site named: an environment may be layered on its packages.
function Show-NamedInterpreter([string] $Path) {
    ($found = @(Show-Interpreter $Path))
    Section python-packages $Path
    foreach ($folder in $found -match '^[A-Za-z]:\\') {
        @((Get-Entries $folder).Name) -match '\.(dist|egg)-info$'
        @(Get-Lines "$folder\torch\version.py") -match '^(cuda|hip)\b'
    }
}

# An administrator never runs what another user could have replaced.
function Show-RegisteredInterpreters {
    $hives = @([Microsoft.Win32.Registry]::LocalMachine)
    if (-not $IsAdministrator) { $hives += [Microsoft.Win32.Registry]::CurrentUser }
    foreach ($releases in $hives | ForEach-Object { $_.OpenSubKey('SOFTWARE\Python\PythonCore') } | Where-Object { $_ }) {
        foreach ($name in $releases.GetSubKeyNames() -match '^3\.1\d$') {
            $folder = "$([Microsoft.Win32.Registry]::GetValue("$($releases.Name)\$name\InstallPath", '', ''))".TrimEnd('\')
            $isSafe = [IO.Directory]::Exists($folder) -and -not ($IsAdministrator -and (Get-OtherWriters $folder))
            if ($isSafe) { Show-Interpreter "$folder\python.exe" }
        }
    }
}

function Show-Compilers {
    Section vc-runtime
    'SOFTWARE', 'SOFTWARE\WOW6432Node' | ForEach-Object { Get-Registry "$_\Microsoft\VisualStudio\14.0\VC\Runtimes\x64" Version } |
        Where-Object { $_ } | Select-Object -First 1
    $vswhere = "${env:ProgramFiles(x86)}\Microsoft Visual Studio\Installer\vswhere.exe"
    $sdk = Get-Registry 'SOFTWARE\WOW6432Node\Microsoft\Windows Kits\Installed Roots' KitsRoot10
    if (-not [IO.File]::Exists($vswhere) -or -not $sdk -or -not [IO.Directory]::Exists("$sdk\Include")) { return }
    # Without -all, it hides one that is waiting for a reboot.
    foreach ($studio in Invoke-Bounded $vswhere '-all' '-products' '*' '-property' 'installationPath' '-utf8') {
        Section msvc $studio
        Get-Entries "$studio\VC\Tools\MSVC" | Where-Object { [IO.File]::Exists("$($_.FullName)\bin\Hostx64\x64\cl.exe") } |
            ForEach-Object { $_.Name }
    }
}

function Show-Toolkit([string] $Folder) {
    if ([IO.File]::Exists("$Folder\bin\nvcc.exe")) { Section cuda $Folder; Invoke-Bounded "$Folder\bin\nvcc.exe" '--version' }
    if ([IO.File]::Exists("$Folder\bin\hipconfig.exe")) {
        Section rocm $Folder; Invoke-Bounded "$Folder\bin\hipconfig.exe" '--version'
        "$Folder\bin\clang++.exe", "$Folder\lib\llvm\bin\clang++.exe" | Where-Object { [IO.File]::Exists($_) }
    }
}

# As `sha256sum --check` does.
function Test-Hashes([string] $List, [string] $Top) {
    $sha256 = [Security.Cryptography.SHA256]::Create()
    foreach ($line in Get-Lines $List) {
        $hash, $name = $line -split '  ', 2
        $found = try { [BitConverter]::ToString($sha256.ComputeHash([IO.File]::ReadAllBytes("$Top\$name"))) } catch { '' }
        if ($found.Replace('-', '') -eq $hash) { "${name}: OK" } else { "${name}: FAILED" }
    }
}

function Show-Generation([string] $Folder, [string] $Pointer) {
    Section record $Pointer; Get-Lines "$Folder\generation.json"
    Section files $Pointer
    foreach ($pattern in 'bin/*', 'Scripts/*', 'Lib/site-packages/*', 'enter.*', 'kit.zip', 'patched.sha256') {
        foreach ($name in Find-Names $Folder $pattern) {
            $file = [IO.FileInfo] "$Folder\$name"
            if (-not $file.Exists) { "d|0|0|$name"; continue }
            "-|$($file.Length)|$(([DateTimeOffset] $file.LastWriteTimeUtc).ToUnixTimeSeconds())|$name"
        }
    }
    Section unpatched $Pointer; @(Test-Hashes "$Folder\patched.sha256" $Folder) -match 'FAILED$'
    $list = [IO.FileInfo] "$Folder\.labrig-files"
    if (-not $list.Exists) { Section unlisted $Pointer; return }
    # A file that is deleted at the top of a package shows in the date of its folder.
    Section deeper $Pointer
    foreach ($package in Get-Entries "$Folder\Lib\site-packages") {
        if ($package.LastWriteTimeUtc -le $list.LastWriteTimeUtc) { continue }
        foreach ($name in @(Get-Lines $list.FullName) -match "^Lib/site-packages/$([regex]::Escape($package.Name))/[^/]+$") {
            if (-not [IO.File]::Exists("$Folder\$name") -and -not [IO.Directory]::Exists("$Folder\$name")) { "$name is missing" }
        }
    }
}

function Show-Ledger([string] $Folder, [string] $Name) {
    Section ledger $Name; Get-Lines "$Folder\$Name.json"
    Section watched $Name
    foreach ($path in Get-Lines "$Folder\$Name.files") {
        $file = [IO.FileInfo] $path
        if ($file.Exists) { "$($file.Length) $(([DateTimeOffset] $file.LastWriteTimeUtc).ToUnixTimeSeconds())|$path" }
        elseif ([IO.Directory]::Exists($path)) { "folder|$path" }
    }
}

function Test-Writable([string] $Folder) {
    while ($Folder -and -not [IO.Directory]::Exists($Folder)) { $Folder = [IO.Path]::GetDirectoryName($Folder) }
    $me = [Security.Principal.WindowsIdentity]::GetCurrent()
    $mine = @($me.User) + $me.Groups | ForEach-Object { $_.Value }
    try { [bool] (Get-Writers $Folder | Where-Object { $_ -in $mine }) } catch { $false }
}

# .NET cannot tell that two names are one file, so the newest worker measures, with a live generation's Python.
function Show-DiskUse([string] $Root) {
    try {
        $name = Get-Lines "$Root\live\$(Find-Names "$Root\live" '*/*' | Select-Object -First 1)" | Select-Object -First 1
        $python = ([IO.File]::ReadAllText("$Root\generations\$name\generation.json") | ConvertFrom-Json).worker_python
        $zip = Get-Entries "$Root\lib" | Where-Object { $_.Name -like 'kit-*.zip' } | Sort-Object LastWriteTimeUtc |
            Select-Object -Last 1
        $lines = (Invoke-Program $python @('-ISB', $zip.FullName, 'disk-use', $Root) -Seconds 90) -join '' | ConvertFrom-Json
        Section disk-use; $lines
    } catch { }
}

function Show-Installation([string] $Root) {
    Section root $Root
    if ($IsAdministrator -or (Test-Writable $Root)) { 'writable' }
    if (-not [IO.Directory]::Exists($Root)) { Section root-missing; return }
    if ($IsAdministrator -and ($writers = Get-OtherWriters $Root)) {
        Section root-writers; $writers
        Section root-files; (Get-Entries $Root).Name
        return
    }
    Section root-files
    'tools/*', 'lib/*', 'cache/builds/*.sha256', 'toolkits/*/ready', 'bin', 'envs', 'jobs', 'logs', 'wheelhouse', 'work',
    'live', 'generations', 'services', 'state', 'toolkits', 'work/*/source.json', 'work/*/running', 'holds', 'path' | ForEach-Object { Find-Names $Root $_ }
    if ($WithLogs) { Find-Names $Root 'logs/*.log' }
    if ($WithDisk) { Show-DiskUse $Root }
    foreach ($pointer in Find-Names "$Root\live" '*/*') {
        $name = Get-Lines "$Root\live\$pointer" | Select-Object -First 1
        if ("$name" -cnotmatch "^$([regex]::Escape($pointer))-[0-9]+$") { continue }
        Section live $pointer; $name
        Show-Generation "$Root\generations\$name" $pointer
    }
    foreach ($name in Find-Names "$Root\state" '*.files') { Show-Ledger "$Root\state" ($name -replace '\.files$') }
    Section owner; Get-Lines "$Root\lib\owner.json"
    Section hold; Get-Lines "$Root\live\.hold.json"
    if ($WithGenerations) {
        Section history; Get-Lines "$Root\live\.history.json"
        foreach ($folder in Find-Names $Root 'generations/*/*') {
            if (-not [IO.File]::Exists("$Root\$folder\pruned")) { Section stored $folder; Show-Generation "$Root\$folder" $folder }
        }
    }
    foreach ($environment in Find-Names "$Root\live" '*') {
        Section launchers $environment; Test-Hashes "$Root\live\$environment\.launchers" $Root
    }
    Show-LabrigEnv $Root
    foreach ($python in Find-Names $Root 'python/cpython-*.*.*-*/python.exe') { Show-Interpreter "$Root\$python".Replace('/', '\') }
}
