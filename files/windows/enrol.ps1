<#
.SYNOPSIS
Lets labrig reach this machine: OpenSSH's server, a firewall rule for it, and an administrator's key.

.DESCRIPTION
Run it once, as an administrator. To run it again does no harm, and adds another key if given one.

.PARAMETER PublicKey
The line in the controller's id_ed25519.pub, or the path of a copy of that file.

.PARAMETER From
The addresses or networks that may connect. Left out, an existing rule keeps its own, and a new one allows any.

.EXAMPLE
powershell -ExecutionPolicy Bypass -File enrol.ps1 -PublicKey "ssh-ed25519 AAAA... admin@lab" -From 192.0.2.0/24
#>
#Requires -Version 5.1
#Requires -RunAsAdministrator
param([Parameter(Mandatory)] [string] $PublicKey, [string[]] $From)

$ErrorActionPreference = 'Stop'
$rule, $keys = 'OpenSSH-Server-In-TCP', "$env:ProgramData\ssh\administrators_authorized_keys"

if ([IO.File]::Exists($PublicKey)) { $PublicKey = [IO.File]::ReadAllText($PublicKey) }
$PublicKey = $PublicKey.Trim()
if ($PublicKey -notmatch '^(ssh|ecdsa|sk)-\S+ AAAA[\w+/=]+( .*)?\z') {
    throw 'PublicKey must be the one line of a .pub file, or the path of that file. A private key never leaves the controller.'
}

if (-not (Get-Service -Name sshd -ErrorAction Ignore)) {
    'Installing OpenSSH; this can take some minutes.'
    if ((Add-WindowsCapability -Online -Name 'OpenSSH.Server~~~~0.0.1.0').RestartNeeded) {
        'Reboot Windows, and run this script again.'
        exit 3010
    }
}
Set-Service -Name sshd -StartupType Automatic
Start-Service -Name sshd  # its first start makes the folder for the keys

# The rule that comes with OpenSSH may be for private networks only, and a lab's is often not marked as one.
if (-not (Get-NetFirewallRule -Name $rule -ErrorAction Ignore)) {
    $null = New-NetFirewallRule -Name $rule -DisplayName 'OpenSSH Server (sshd)' -Direction Inbound -Protocol TCP -LocalPort 22 -Action Allow
}
Set-NetFirewallRule -Name $rule -Enabled True -Profile Any
if ($From) { Set-NetFirewallRule -Name $rule -RemoteAddress ($From -split ',') }

$lines = @()
if ([IO.File]::Exists($keys)) {
    # Any user can leave a file there before OpenSSH is installed. With the rights below, sshd would trust it.
    $owner = (Get-Acl -LiteralPath $keys).GetOwner([Security.Principal.SecurityIdentifier]).Value
    if ($owner -notin 'S-1-5-18', 'S-1-5-32-544', [Security.Principal.WindowsIdentity]::GetCurrent().User.Value) {
        throw "$keys belongs to $owner. Check whose keys the file holds, delete the file, and run this script again."
    }
    $lines = @([IO.File]::ReadAllLines($keys))
}
if ($lines -cnotcontains $PublicKey) { $lines += $PublicKey }
# In UTF-8 with no mark, which is all that sshd reads. It ignores the file if anybody else has any right to it.
[IO.File]::WriteAllLines($keys, [string[]] $lines)
$acl = Get-Acl -LiteralPath $keys
$acl.SetSecurityDescriptorSddlForm('O:BAD:P(A;;FA;;;BA)(A;;FA;;;SY)', 'Access, Owner')
Set-Acl -LiteralPath $keys -AclObject $acl

"Done. Add this host to your inventory:  $([Net.Dns]::GetHostName()): {ansible_user: $env:USERNAME}"
