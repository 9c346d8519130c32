# Installs a program with the first of its installers that can be fetched, is its vendor's, and succeeds.
# labrig/prerequisites/installers.py makes the JSON. An installer that has no addresses has been sent by the controller.
param([string] $Json)

$request = ConvertFrom-Json $Json
$failures = New-Object Collections.ArrayList
$timedOut = 1460

function Assert-Genuine([string] $File) {
    if ($request.sha256 -and ($found = (Get-FileHash -LiteralPath $File -Algorithm SHA256).Hash) -ne $request.sha256) {
        throw "the installer's SHA-256 is $($found.ToLower()), not the expected $($request.sha256)"
    }
    Assert-Signer $File $request.signer
}

# Returns whether the file is now there and has passed its checks. A server can answer with a web page in its place.
function Get-Installer($Installer) {
    foreach ($url in $(if ($Installer.urls) { $Installer.urls } else { '' })) {
        try {
            if ($url) { Save-Download $url $Installer.file $request.referer }
            Assert-Genuine $Installer.file
            return $true
        } catch {
            $null = $failures.Add("$_")
        }
    }
    $false
}

function Invoke-PowerShellInstaller([string] $File) {
    if ($env:HTTPS_PROXY) {  # Chocolatey's script has variables of its own for the proxy
        $env:chocolateyProxyLocation = ([Uri] $env:HTTPS_PROXY).GetComponents('SchemeAndServer', 'UriEscaped')
        $account = Get-UrlCredential $env:HTTPS_PROXY
        $env:chocolateyProxyUser, $env:chocolateyProxyPassword = $account.UserName, $account.Password
    }
    Invoke-Program (Get-Process -Id $PID).Path ('-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-File', $File + $request.arguments)
}

function Remove-Unpacked([string] $Folder) {
    if (-not [IO.Directory]::Exists($Folder)) { return }
    foreach ($file in ([IO.DirectoryInfo] $Folder).GetFiles('*', 'AllDirectories')) { $file.Attributes = 'Normal' }
    [IO.Directory]::Delete($Folder, $true)
}

# Returns the setup program of a self-extracting archive, whose signature covers that program too.
# It returns nothing if tar cannot read the archive, as the tar of Windows 10 and of an older Windows 11 cannot.
function Expand-Setup([string] $File, [string] $Folder) {
    $tar = "$([Environment]::SystemDirectory)\tar.exe"
    if (-not $request.setup -or -not [IO.File]::Exists($tar)) { return }
    Remove-Unpacked $Folder
    $null = [IO.Directory]::CreateDirectory($Folder)
    $null = Invoke-Program $tar '-x', '-f', $File, '-C', $Folder -Seconds 1800
    if ($LASTEXITCODE -eq 0 -and [IO.File]::Exists("$Folder\$($request.setup)")) { return "$Folder\$($request.setup)" }
    Remove-Unpacked $Folder
}

# AMD's program only starts the real installer, which sshd would kill along with this script.
function Wait-ForAmdSetup {
    $deadline = [DateTime]::UtcNow.AddHours(1)
    do { Start-Sleep -Milliseconds 5000 }
    while ([DateTime]::UtcNow -lt $deadline -and (Get-Process | Where-Object { $_.Name -match '^((ATI)?Setup|AMD.*Installer)$' }))
}

# AMD documents the codes in its log and no exit status, so the log decides. Each program is tried until one acts.
function Invoke-AmdInstaller([string[]] $Programs, [string] $Log) {
    foreach ($program in $Programs) {
        [IO.File]::Delete($Log)
        $before = @(Get-Programs)
        Invoke-Program $program @($request.arguments | ForEach-Object { $_.Replace('{log}', $Log) }) -Seconds 7200
        if ($LASTEXITCODE -eq $timedOut) { return }
        Wait-ForAmdSetup
        $text = if ([IO.File]::Exists($Log)) { [IO.File]::ReadAllText($Log) } else { '' }
        $result = [regex]::Match($text, 'ResultCode\s*=\s*(-?\d+)').Groups[1].Value
        if ($result -and $result -ne '0') { throw "the installer of $($request.name) failed with result code $result; its log is $Log" }
        if ($result -or (Get-Programs | Where-Object { $_ -notin $before })) {
            $wantsReboot = $text -match 'ErrorCode\s*=\s*3\b' -or $LASTEXITCODE -in $request.reboot_codes
            if ($wantsReboot) { $global:LASTEXITCODE = 3010 } elseif ($result) { $global:LASTEXITCODE = 0 }
            return
        }
    }
    throw "the installer of $($request.name) ended with status $LASTEXITCODE, but wrote no result and installed nothing"
}

function Invoke-Installer([string] $File) {
    $rebootCodes = @($request.reboot_codes)
    if ($File.EndsWith('.ps1')) {
        Invoke-PowerShellInstaller $File
    } elseif ($request.arguments -contains '{log}') {
        $rebootCodes += 3010
        $folder = [IO.Path]::GetDirectoryName($File) + '\unpacked'
        try { Invoke-AmdInstaller (@(Expand-Setup $File $folder) + $File) "$File.log" }
        finally { try { Remove-Unpacked $folder } catch { "$folder is still in use" } }
    } else {
        Invoke-Program $File @($request.arguments | ForEach-Object { $_.Replace('{log}', "$File.log") }) -Seconds 7200
    }
    if ($LASTEXITCODE -eq $timedOut) { throw "the installer of $($request.name) did not finish within two hours" }
    Complete-Install $request.name $rebootCodes
}

# When two installers have failed, the cause is on the host, and further downloads would only take time.
$runsLeft, $decisive = 2, $null
foreach ($installer in $request.installers) {
    try {
        if (-not (Get-Installer $installer)) { continue }
        Invoke-Installer $installer.file
        Add-Record installer $request.name
        if ($failures.Count) { "@fell-back $([IO.Path]::GetFileName($installer.file)) was installed, since $($failures[0])" }
        return
    } catch {
        $null = $failures.Add("$_")
        if (-not $decisive) { $decisive = "$_" }
        # After a timeout, parts of the installer may still be running.
        if (--$runsLeft -eq 0 -or $LASTEXITCODE -eq $timedOut) { break }
    } finally {
        try { if ([IO.File]::Exists($installer.file)) { [IO.File]::Delete($installer.file) } } catch { "$($installer.file) is still in use" }
    }
}
if (-not $decisive) { $decisive = "$($failures[0]); set $($request.name)_installer to another copy of the installer" }
$failures | Where-Object { -not $decisive.StartsWith($_) }
throw $decisive
