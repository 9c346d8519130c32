# Has uv download an interpreter, with its headers, into a folder and nowhere else.
param([string] $Uv, [string] $Version, [string] $Folder)

# uv's name for "trust the system's certificates" changed between releases.
$env:UV_SYSTEM_CERTS = $env:UV_NATIVE_TLS = '1'
Invoke-Program $Uv 'python', 'install', '--no-bin', '--no-registry', '--no-cache', '--install-dir', $Folder, $Version
# It ends by making a junction, which some systems refuse and labrig does not use.
$pythons = @($(if ([IO.Directory]::Exists($Folder)) { [IO.Directory]::GetDirectories($Folder) }) |
    Where-Object { $_ -match "cpython-$([regex]::Escape($Version))[.-][^\\]*$" -and [IO.File]::Exists("$_\python.exe") })
# The list of what labrig made, for `labrig remove`.
foreach ($python in $pythons | Where-Object { -not [IO.File]::Exists("$_\.labrig-files") }) {
    $names = [IO.Directory]::GetFileSystemEntries($python, '*', 'AllDirectories') | ForEach-Object { $_.Substring($python.Length + 1).Replace('\', '/') }
    [IO.File]::WriteAllLines("$python\.labrig-files", [string[]] (@($names) + '.labrig-files'))
}
if ($pythons) { $global:LASTEXITCODE = 0 }
