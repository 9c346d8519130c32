# KIND NAME... Undoes lines of the record. What has been undone already is passed over.
$kind, $names = $args
$machine = [Microsoft.Win32.Registry]::LocalMachine

# As it is stored, so that the other entries keep their %VARIABLES%.
function Remove-FromPath([string] $Folder) {
    $key = $machine.OpenSubKey('SYSTEM\CurrentControlSet\Control\Session Manager\Environment', $true)
    $entries = $key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';'
    $others = @($entries | Where-Object { $_.TrimEnd('\') -ne $Folder.TrimEnd('\') })
    $key.SetValue('Path', ($others -join ';'), $key.GetValueKind('Path'))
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
        path { Remove-FromPath $name }
        service { Remove-Task $name; Remove-Task "$name-port" }
        setting { $machine.OpenSubKey('SYSTEM\CurrentControlSet\Control\FileSystem', $true).SetValue($name, 0, 'DWord') }
    }
}
