# For the scripts that change the system: noting what they add, and running what they download.

# A line for each, so that it can be removed.
function Add-Record([string] $Kind, [string[]] $Names) {
    $lines = @('format 1') + @(Get-Registry $RecordKey Added) + @($Names | ForEach-Object { "$Kind $_" })
    $lines = [string[]] ($lines | Where-Object { $_ } | Select-Object -Unique)
    [Microsoft.Win32.Registry]::SetValue("HKEY_LOCAL_MACHINE\$RecordKey", 'Added', $lines, 'MultiString')
}

# A virus scanner holds a new file open for a moment.
function Move-IntoPlace([string] $Draft, [string] $Path) {
    foreach ($triesLeft in 40..0) {
        try { [IO.File]::Delete($Path); return [IO.File]::Move($Draft, $Path) } catch { if (-not $triesLeft) { throw } }
        Start-Sleep -Milliseconds 500
    }
}

function Save-Download([string] $Url, [string] $File, [string] $Referer) {
    # Older .NET offers only TLS 1.0 unless it is told otherwise. 0 leaves the choice to the system.
    if ([Net.ServicePointManager]::SecurityProtocol -ne 0) {
        [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 3072
    }
    $null = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName($File))
    [IO.File]::WriteAllBytes($File, [byte[]] @())
    $address, $state, $failures, $furthest = ([Uri] $Url), @{ version = $null }, 0, 0
    while ($true) {
        try { return Receive-TheRest $address $File $Referer $state } catch { $failure = $_.Exception }
        $reason = $failure.GetBaseException().Message
        while ($failure.InnerException -and $failure -isnot [Net.WebException]) { $failure = $failure.InnerException }
        $answer = if ($failure -is [Net.WebException]) { $failure.Response }
        $isFinal = if ($answer) { [int] $answer.StatusCode -notin 408, 429, 500, 502, 503, 504 }
            else { $failure -is [Net.WebException] -and $failure.Status -eq 'TrustFailure' }
        if ($answer) { $answer.Close() }

        # It gives up after a few tries in a row that get no further, and waits longer once a part has arrived.
        $received = ([IO.FileInfo] $File).Length
        if ($received -gt $furthest) { $failures, $furthest = 0, $received }
        $pauses = if ($furthest) { 1, 2, 5, 10, 20, 30 } else { 1, 2, 5 }
        if ($isFinal -or $failures -ge $pauses.Count) {
            [IO.File]::Delete($File)
            throw "$($address.Host)$($address.AbsolutePath) could not be downloaded: $reason"
        }
        Start-Sleep -Milliseconds (1000 * $pauses[$failures++])
    }
}

# Makes one request for what $File lacks. A server whose file has changed, or that has no ranges, sends all of it.
function Receive-TheRest([Uri] $Address, [string] $File, [string] $Referer, [hashtable] $State) {
    $web = [Net.WebRequest]::Create($Address)
    $web.Credentials, $web.Timeout = (Get-UrlCredential $Address), 60000
    if ($web -is [Net.HttpWebRequest]) {
        $web.UserAgent, $web.ReadWriteTimeout = 'Mozilla/5.0 (Windows NT 10.0; Win64; x64) labrig', 60000
        if ($Referer) { $web.Referer = $Referer }
        $isDirect = "$env:NO_PROXY" -split ',' -ne '' | Where-Object { ".$($Address.Host)".EndsWith('.' + $_.Trim().TrimStart('.')) }
        if ($env:HTTPS_PROXY -and -not $isDirect) {
            $web.Proxy = New-Object Net.WebProxy $env:HTTPS_PROXY
            $web.Proxy.Credentials = Get-UrlCredential $env:HTTPS_PROXY
        }
        if ($received = ([IO.FileInfo] $File).Length) {
            $web.AddRange([long] $received)
            if ($State.version) { $web.Headers['If-Range'] = $State.version }
        }
    }
    $response, $output = $web.GetResponse(), $null
    try {
        $isPart = $response -is [Net.HttpWebResponse] -and [int] $response.StatusCode -eq 206
        if (-not $isPart) { $State.version = $response.Headers['ETag'] }
        $output = [IO.File]::Open($File, [IO.FileMode] $(if ($isPart) { 'Append' } else { 'Create' }))
        $start = $output.Position
        $response.GetResponseStream().CopyTo($output)
        if ($output.Position - $start -lt $response.ContentLength) { throw 'the download was cut short' }
    } finally {
        if ($output) { $output.Dispose() }
        $response.Close()
    }
}

function Get-UrlCredential([Uri] $Url) {
    if ($Url.UserInfo) {
        $name, $password = $Url.UserInfo -split ':', 2 | ForEach-Object { [Uri]::UnescapeDataString($_) }
        New-Object Net.NetworkCredential $name, $password
    }
}

# A valid signature says only that somebody made the file, so the name in it must be the vendor's.
function Assert-Signer([string] $File, [string] $Signer) {
    $signature = Get-AuthenticodeSignature -LiteralPath $File
    $name = [IO.Path]::GetFileName($File)
    if ($signature.Status -ne 'Valid') { throw "$name has no valid signature: $($signature.Status)" }
    $found = $signature.SignerCertificate.GetNameInfo('SimpleName', $false)
    if (($found -replace '\W') -ne ($Signer -replace '\W')) { throw "$name is signed by $found, not by $Signer" }
}

# Judges the status of the installer that has just run, and notes it in a key that Windows forgets at its next start.
function Complete-Install([string] $Name, [int[]] $RebootCodes) {
    $status, $global:LASTEXITCODE = $global:LASTEXITCODE, 0
    if ($status -ne 0 -and $status -notin $RebootCodes) { throw "the installer of $Name ended with status $status" }
    $record = [Microsoft.Win32.Registry]::LocalMachine.CreateSubKey($RecordKey)
    $record.CreateSubKey('SinceBoot', $true, [Microsoft.Win32.RegistryOptions]::Volatile).SetValue($Name, "$($status -ne 0)")
}

# What Windows lists as installed, each with its version.
function Get-Programs {
    foreach ($view in 'SOFTWARE', 'SOFTWARE\WOW6432Node') {
        $path = "$view\Microsoft\Windows\CurrentVersion\Uninstall"
        if ($key = [Microsoft.Win32.Registry]::LocalMachine.OpenSubKey($path)) {
            $key.GetSubKeyNames() | ForEach-Object { "$_ $(Get-Registry "$path\$_" DisplayVersion)" }
        }
    }
}

# The folders of Chocolatey's packages. `choco list` means one thing in version 1 and another in version 2.
function Get-ChocolateyPackages {
    if (-not ($choco = Find-Command choco)) { return }
    $top = [Environment]::GetEnvironmentVariable('ChocolateyInstall', 'Machine')
    if (-not $top) { $top = ([IO.FileInfo] $choco).Directory.Parent.FullName }
    if ([IO.Directory]::Exists("$top\lib")) { ([IO.DirectoryInfo] "$top\lib").GetDirectories() }
}
