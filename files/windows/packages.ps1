# VERB [PACKAGE...], for Chocolatey's packages. The verbs are those of linux/packages.sh.
$verb, $names = $args[0], @($args | Select-Object -Last ($args.Count - 1))

function Get-Needs([IO.DirectoryInfo] $Package) {
    foreach ($file in $Package.GetFiles('*.nuspec')) {
        ([xml] [IO.File]::ReadAllText($file.FullName)).GetElementsByTagName('dependency') | ForEach-Object { $_.GetAttribute('id') }
    }
}

# Each comes before those that it needs.
function Get-Removable {
    $staying = @(Get-ChocolateyPackages)
    do {
        $needed = @($staying | ForEach-Object { Get-Needs $_ })
        $free = @($staying | ForEach-Object { $_.Name } | Where-Object { $_ -in $names -and $_ -notin $needed })
        $staying = @($staying | Where-Object { $_.Name -notin $free })
        $free
    } while ($free)
}

function Remove-Package([string] $Name) {
    Invoke-Program (Find-Command choco) ('uninstall', $Name, '--yes', '--no-progress', '--use-package-exit-codes', '--execution-timeout=10800')
    $status, $global:LASTEXITCODE = $global:LASTEXITCODE, 0
    $alreadyGone, $wantsReboot = (1605, 1614), (1641, 3010)
    if ($status -in $wantsReboot) { '@reboot' }
    elseif ($status -ne 0 -and $status -notin $alreadyGone) { throw "the uninstaller of $Name ended with status $status" }
}

Update-Path
switch ($verb) {
    { $_ -in 'list', 'present' } { Get-ChocolateyPackages | ForEach-Object { $_.Name } }
    claimed {
        Get-ChocolateyPackages | Where-Object {
            $notes = [IO.DirectoryInfo] "$($_.Parent.Parent.FullName)\.chocolatey"
            $notes.Exists -and ($notes.GetDirectories("$($_.Name).*") | Where-Object { $_.GetFiles('.pin') })
        } | ForEach-Object { "held $($_.Name)" }
    }
    removable { Get-Removable }
    remove { $names | ForEach-Object { Remove-Package $_ } }
}
