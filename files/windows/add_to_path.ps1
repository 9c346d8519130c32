# Adds a folder to the end of the machine's PATH, or of another such variable, and records that as `$Kind`.
# The other entries stay as written, with their %VARIABLES%.
param([string] $Folder, [string] $Variable = 'Path', [string] $Kind = 'path')

$key = [Microsoft.Win32.Registry]::LocalMachine.OpenSubKey('SYSTEM\CurrentControlSet\Control\Session Manager\Environment', $true)
$path = [string] $key.GetValue($Variable, '', 'DoNotExpandEnvironmentNames')
Add-Record $Kind $Folder
if ($Folder -notin $path.Split(';')) { $key.SetValue($Variable, "$($path.TrimEnd(';'));$Folder".TrimStart(';'), 'ExpandString') }
$key.Close()
# Removing a variable that does not exist has .NET tell running programs to read them all again.
[Environment]::SetEnvironmentVariable('LABRIG_NO_SUCH_VARIABLE', [NullString]::Value, 'Machine')
