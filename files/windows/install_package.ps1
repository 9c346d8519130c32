# Installs or upgrades one package with Chocolatey. `$More` is a JSON list of further arguments.
# `$ListedBy` is the install root whose `system_packages` has the package, unless labrig needs the package itself.
param([string] $Package, [string] $More, [string] $ListedBy)

# A package that is new to Chocolatey may only have taken over a program that somebody had installed by hand.
function Test-TookOver([string[]] $Before, [string[]] $New) {
    $now, $runsAnInstaller = @(Get-Programs), (@($Package; $New) -match '\.install$|^visualstudio')
    ($Before | Where-Object { $_ -notin $now }) -or ($runsAnInstaller -and -not ($now | Where-Object { $_ -notin $Before }))
}

Update-Path
$choco = Find-Command choco
if (-not $choco) { throw "Chocolatey is not on PATH; if $env:ProgramData\chocolatey is left from a failed install, delete it" }
$packages, $programs = @(Get-ChocolateyPackages | ForEach-Object { $_.Name }), @(Get-Programs)
if (-not $ListedBy) { Add-Record $(if ($Package -in $packages) { 'found' } else { 'package' }) $Package }
# Visual Studio can take longer than Chocolatey's usual 45 minutes.
$arguments = 'upgrade', $Package, '--yes', '--no-progress', '--use-package-exit-codes', '--execution-timeout=10800'
($printed = @(Invoke-Program $choco ($arguments + (ConvertFrom-Json $More))))
$new = @(Get-ChocolateyPackages | ForEach-Object { $_.Name } | Where-Object { $_ -notin $packages })
if ($new -and (Test-TookOver $programs $new)) { Add-Record package $new }
elseif ($new -and $ListedBy) {
    Add-Record listed "$Package $ListedBy"
    foreach ($name in $new) {
        Add-Record $(if ($name -eq $Package) { 'listed-package' } else { 'listed-dependency' }) "$($name.ToLowerInvariant()) $ListedBy"
    }
}
elseif ($new) { Add-Record installed $new }
if ($ListedBy -and $LASTEXITCODE -and $printed -match 'was not found with the source') {
    $global:LASTEXITCODE = 0
    return '@unknown'
}

$upToDate, $waitsForReboot = 2, (350, 1604)
if ($LASTEXITCODE -eq $upToDate) { $global:LASTEXITCODE = 0 }
if ($LASTEXITCODE -in $waitsForReboot) { '@reboot-first' }
Complete-Install $Package ($waitsForReboot + 1641 + 3010)
