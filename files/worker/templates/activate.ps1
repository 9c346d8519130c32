# Written by labrig. Run this file to put the live generations on PATH, until `deactivate`.
if (Test-Path Function:deactivate) { deactivate }
$global:LabrigBefore = @{ Path = $env:PATH; Names = @() }

function global:deactivate {
    $env:PATH = $global:LabrigBefore.Path
    foreach ($name in $global:LabrigBefore.Names) { Remove-Item -LiteralPath "Env:$name" -ErrorAction Ignore }
    Remove-Item Function:deactivate
}

& {
    $root, $environment = @ROOT@, @ENVIRONMENT@
    foreach ($slot in -split @SLOTS@) {
        $name = [IO.File]::ReadAllText("$root\live\$environment\$slot").Trim()
        # This note keeps the generation from being pruned.
        try { [IO.File]::WriteAllText("$root\holds\$($name.Replace('/', '+'))+shell-$env:USERNAME", "`r`n") } catch { }
        $live = [IO.Path]::GetFullPath("$root\generations\$name")
        $global:LabrigBefore.Names += @(& "$live\enter.ps1")
        if ([IO.File]::Exists("$live\pyvenv.cfg")) {
            $env:VIRTUAL_ENV, $env:PATH = $live, "$live\Scripts;$env:PATH"
            $global:LabrigBefore.Names += 'VIRTUAL_ENV'
        } else {
            $env:PATH = "$live\bin;$env:PATH"
        }
    }
}
