# KIND NAME... Undoes lines of the record. What has been undone already is passed over.
$kind, $names = $args
$machine = [Microsoft.Win32.Registry]::LocalMachine

# As it is stored, so that the other entries keep their %VARIABLES%.
function Remove-FromPath([string] $Folder, [string] $Variable) {
    $key = $machine.OpenSubKey('SYSTEM\CurrentControlSet\Control\Session Manager\Environment', $true)
    $entries = $key.GetValue($Variable, '', 'DoNotExpandEnvironmentNames') -split ';'
    $others = @($entries | Where-Object { $_.TrimEnd('\') -ne $Folder.TrimEnd('\') })
    if ($others -ne '') { $key.SetValue($Variable, ($others -join ';'), $key.GetValueKind($Variable)) }
    else { $key.DeleteValue($Variable, $false) }
}

function Remove-Task([string] $Name) {
    $system32 = [Environment]::SystemDirectory
    if (-not [IO.File]::Exists("$system32\Tasks\$Name")) { return }
    Invoke-Program "$system32\schtasks.exe" '/end', '/tn', $Name
    Invoke-Program "$system32\schtasks.exe" '/delete', '/tn', $Name, '/f'
    if ($LASTEXITCODE) { throw "the task $Name could not be deleted" }
    Start-Sleep -Milliseconds 2000  # for its programs to let go of their files
}

foreach ($name in $names) {
    switch ($kind) {
        path { Remove-FromPath $name Path }
        jupyter-path { Remove-FromPath $name JUPYTER_PATH }
        service { Remove-Task $name; Remove-Task "$name-port" }
        setting { $machine.OpenSubKey('SYSTEM\CurrentControlSet\Control\FileSystem', $true).SetValue($name, 0, 'DWord') }
    }
}
